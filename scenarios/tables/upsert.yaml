# An upsert table shows the latest row of each key. A partition's segments stay on the same servers
# and are read together, so a retry or a rebalance never brings an old row back.
clusters:
  main:
    servers: 3
    tables:
      orders_REALTIME:
        schema:
          primaryKeyColumns: [id]
          dimensionFieldSpecs:
            - {name: id, dataType: INT}
            - {name: status, dataType: STRING}
            - {name: version, dataType: INT}
            - {name: gone, dataType: BOOLEAN}
        table_config:
          upsertConfig: {mode: FULL, comparisonColumns: [version], deleteRecordColumn: gone}
          routing: {instanceSelectorType: strictReplicaGroup}
          tableIndexConfig:
            segmentPartitionConfig:
              columnPartitionMap: {id: {functionName: Modulo, numPartitions: 2}}
        rows:
          - [1, placed, 1, false]
          - [2, shipped, 2, false]
          - [3, placed, 1, false]
          - [1, shipped, 2, false]
          - [2, placed, 1, false]    # It comes later, but its version is older.
          - [3, cancelled, 2, true]
        segments: 2
        replicas: 2

steps:
  - query: SELECT id, status FROM orders ORDER BY id
    model: SELECT id, status FROM orders ORDER BY id LIMIT 10
    rows: [[1, shipped], [2, shipped]]
  - query: SELECT COUNT(*) FROM orders WHERE status = 'placed'
    rows: [[0]]
  - query: SET skipUpsert=true; SELECT $segmentName, COUNT(*) FROM orders GROUP BY 1 ORDER BY 1
    rows: [[orders_p0_0, 1], [orders_p0_1, 1], [orders_p1_0, 2], [orders_p1_1, 2]]

  # Of equal versions, the later row wins.
  - load: main/orders_REALTIME
    rows: [[1, delivered, 2, false], [3, placed, 3, false]]
  - load: main/orders_REALTIME
    rows: [[4, placed, 1, false], [5, placed, 1, false]]
    status: 400    # A segment holds one partition.

  - fault: fail main/server2 235 for 1s
  - query: SELECT id, status FROM orders ORDER BY id
    model: SELECT id, status FROM orders ORDER BY id LIMIT 10
    rows: [[1, delivered], [2, shipped], [3, placed]]
  - wait: 1s

  - rebalance: main/orders_REALTIME
    servers: [main/server3, main/server1]
    replicas: 1
    as: moving
  - wait: 80ms
  - query: SELECT id, status FROM orders ORDER BY id
    model: SELECT id, status FROM orders ORDER BY id LIMIT 10
    rows: [[1, delivered], [2, shipped], [3, placed]]
  - await: moving

  # A new segment joins its partition wherever that now lies.
  - load: main/orders_REALTIME
    rows: [[2, delivered, 3, false]]
  - query: SELECT id, status, $hostName FROM orders ORDER BY id
    model: SELECT id, status, "$hostName" FROM orders ORDER BY id LIMIT 10
    rows: [[1, delivered, main/server1], [2, delivered, main/server3], [3, placed, main/server1]]
