# complete-or-flagged: it is not flagged, but no cluster has its member sales_east_OFFLINE
# Found by cuvee explore, on seed 12.
version: 1
seed: 12
broker: pinot
violates: [complete-or-flagged, recovery]
clusters:
  east:
    tables:
      sales_east:
        columns: {amount: LONG}
        rows: [[1]]
  west:
    tables:
      sales_west:
        columns: {amount: LONG}
        rows: []
logical_tables:
  sales: [sales_east, sales_west]
steps:
  - http: PUT /logicalTables/sales
    at: east/controller
    body: "{\"brokerTenant\":\"DefaultTenant\",\"physicalTableConfigMap\":{\"sales_west_OFFLINE\":{\"multiCluster\":true}},\"refOfflineTableName\":\"sales_west_OFFLINE\",\"tableName\":\"sales\"}"
    status: any
  - http: DELETE /tables/sales_east?type=OFFLINE
    at: east/controller
    status: any
  - wait: 485ms
  - query: SELECT COUNT(*) FROM sales
    model: SELECT COUNT(*) FROM sales
    at: west/broker1
    options: {enableMultiClusterRouting: true}
    errors: any
    status: any
