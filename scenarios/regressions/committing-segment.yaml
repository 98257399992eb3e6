# Under pauseless ingestion a segment is COMMITTING for a while. Its metadata still names only the
# stream's partition, though a producer may have put other keys there, so it must not be pruned.
clusters:
  east:
    tables:
      accounts_REALTIME: {columns: {id: INT}, rows: [[0], [1]]}

steps:
  - znode: east/PROPERTYSTORE/SEGMENTS/accounts_REALTIME/accounts_0
    data:
      id: accounts_0
      simpleFields:
        segment.realtime.status: COMMITTING
        segment.partition.metadata:
          '{"columnPartitionMap":{"id":{"functionName":"Modulo","numPartitions":2,"partitions":[0]}}}'
  - wait: 1s
  - query: SELECT COUNT(*) FROM accounts WHERE id = 1
    rows: [[1]]
    response: {numSegmentsPrunedByBroker: 0}
