# Each table of a join is made of its members by the same rules as a single-stage query's.
clusters:
  paris:
    tables:
      stock: {columns: {item: INT, amount: LONG, note: STRING}, rows: [[1, 1, gift]]}
      clicks_OFFLINE:
        columns: &clicks {day: INT, item: INT}
        time_column: day
        rows: [[20001, 1], [20002, 2]]
      clicks_REALTIME:
        columns: *clicks
        time_column: day
        rows: [[20001, 1], [20002, 2], [20003, 2]]
  tokyo:
    tables:
      stock: {columns: {item: INT, amount: LONG, note: STRING}, rows: [[2, 10, sale]]}
      spares: {columns: {item: INT, amount: INT}, rows: [[2, 100]]}
logical_tables:
  all_stock: [stock]
  all_clicks: [clicks_OFFLINE, clicks_REALTIME]
  typo: [stock, stokc]
defaults:
  options: {useMultistageEngine: true, enableMultiClusterRouting: true}

steps:
  # Each click counts once, by the time boundary.
  - query: &total SELECT SUM(amount) FROM all_clicks JOIN all_stock USING (item)
    rows: [[21]]
  - query: SELECT s.$clusterName, COUNT(*) FROM all_clicks JOIN all_stock s USING (item) GROUP BY 1
    rows: [[paris, 1], [tokyo, 2]]
  - query: *total
    options: {enableMultiClusterRouting: false}
    rows: [[1]]
  - query: SELECT SUM(amount) FROM all_clicks JOIN typo USING (item)
    rows: [[21]]
    errors: [190]
    message: stokc_OFFLINE

  - http: POST /logicalTables
    body:
      tableName: mixed
      physicalTableConfigMap:
        stock_OFFLINE: {multiCluster: false}
        spares_OFFLINE: {multiCluster: true}
      refOfflineTableName: stock_OFFLINE
      brokerTenant: DefaultTenant
  - query: SELECT SUM(amount) FROM all_clicks JOIN mixed USING (item)
    within: 2s
    rows: [[201]]
  - query: SELECT note FROM all_clicks JOIN mixed USING (item)
    rows: none
    errors: [710]
    message: [tokyo, spares, note]

  - http: PUT /tables/stock/state?type=offline&state=disable
    at: tokyo/controller
  - query: *total
    within: 2s
    rows: [[1]]
    errors: [191]
    message: disabled in cluster 'tokyo'
