# Disabling a table in one cluster takes out that copy alone.
clusters:
  paris:
    tables:
      stock: {columns: {amount: LONG}, rows: [[1]]}
  tokyo:
    tables:
      stock: {columns: {amount: LONG}, rows: [[10]]}
logical_tables:
  all_stock: [stock]

steps:
  - http: PUT /tables/stock/state?type=offline&state=disable
    at: tokyo/controller
  - query: SET enableMultiClusterRouting=true; SELECT SUM(amount) FROM all_stock
    within: 2s
    rows: [[1]]
    errors: [191]
    message: stock_OFFLINE Table is disabled in cluster 'tokyo'
  - query: SELECT SUM(amount) FROM stock
    rows: [[1]]
  - query: SELECT SUM(amount) FROM stock
    at: tokyo/broker1
    rows: none
    errors: [191]

  - http: PUT /tables/stock/state?type=offline&state=enable
    at: tokyo/controller
  - query: SET enableMultiClusterRouting=true; SELECT SUM(amount) FROM all_stock
    within: 5s
    rows: [[11]]
