# An empty segment names no partition, so no filter can keep a server to its own. Two servers then read a
# new segment that the broker has not heard of. Its key must not count twice.
clusters:
  east:
    servers: 3
    tables:
      sales_REALTIME:
        schema:
          primaryKeyColumns: [id]
          dimensionFieldSpecs: [{name: id, dataType: INT}, {name: amount, dataType: LONG}]
        table_config:
          routing: {instanceSelectorType: strictReplicaGroup}
          upsertConfig: {mode: FULL, comparisonColumns: [amount]}
          tableIndexConfig:
            segmentPartitionConfig: {columnPartitionMap: {id: {functionName: Murmur, numPartitions: 4}}}
        replicas: 2
        rows: []
steps:
  - {load: east/sales_REALTIME, rows: [[4, 2]]}
  - {load: east/sales_REALTIME, rows: []}
  - wait: 1s
  - fault: partition east/broker1 east/zk
  - {load: east/sales_REALTIME, rows: [[6, 2]]}
  # The replicas take turns, so the two queries ask different servers.
  - {query: SELECT COUNT(*) FROM sales, model: SELECT COUNT(*) FROM sales, errors: any}
  - {query: SELECT COUNT(*) FROM sales, model: SELECT COUNT(*) FROM sales, errors: any}
