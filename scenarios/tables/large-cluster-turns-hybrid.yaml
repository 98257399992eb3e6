# In a large cluster the broker reads a table's segment times only once a time boundary needs them.
# Until it has them, the hybrid table is flagged.
config: {cuvee.broker.small.cluster.segments: 0}
clusters:
  east:
    tables:
      sales_east_REALTIME: {columns: {ts: TIMESTAMP}, time_column: ts, rows: [[2024-01-03], [2024-01-05]]}
  west:
    tables:
      sales_west:
        columns: {ts: TIMESTAMP}
        rows: [[2024-01-01], [2024-01-03]]
        table_config:
          tableName: sales_west
          tableType: OFFLINE
          segmentsConfig: {replication: "1", timeColumnName: ts}
          tenants: {}
          tableIndexConfig: {}
logical_tables:
  sales: [sales_west]
steps:
  - fault: delay east/broker1 west/zk 300ms for 3s
  - http: PUT /logicalTables/sales
    at: east/controller
    body: |
      {"tableName": "sales", "brokerTenant": "DefaultTenant",
       "refOfflineTableName": "sales_west_OFFLINE", "refRealtimeTableName": "sales_east_REALTIME",
       "physicalTableConfigMap": {"sales_west_OFFLINE": {"multiCluster": true}, "sales_east_REALTIME": {}},
       "timeBoundaryConfig": {"boundaryStrategy": "min", "parameters": {"includedTables": ["sales_west_OFFLINE"]}}}
  - wait: 100ms
  - query: SET enableMultiClusterRouting=true; SELECT COUNT(*) FROM sales
    errors: [305]
  - wait: 5s
  # The boundary is 2 January, so the row of 3 January is counted once.
  - query: SET enableMultiClusterRouting=true; SELECT COUNT(*) FROM sales
    rows: [[3]]
