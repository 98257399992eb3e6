# An upsert table for other files to include. Even ids lie on server1 and server2, and odd ones on
# server2 and server3.
clusters:
  main:
    servers: 3
    tables:
      stock_REALTIME:
        schema:
          primaryKeyColumns: [id]
          dimensionFieldSpecs: [{name: id, dataType: INT}, {name: version, dataType: INT}]
        table_config:
          upsertConfig: {mode: FULL, comparisonColumns: [version]}
          routing: {instanceSelectorType: strictReplicaGroup}
          tableIndexConfig:
            segmentPartitionConfig:
              columnPartitionMap: {id: {functionName: Modulo, numPartitions: 2}}
        rows: [[1, 1], [2, 1], [3, 1], [4, 1]]
        replicas: 2
