# A WITH query that nothing refers to reads no table, so an answer owes nothing to that table's state.
clusters:
  east:
    tables:
      sales: {columns: {revenue: LONG}, rows: [[10]]}
      stock: {columns: {items: LONG}, rows: [[3]]}
defaults: {options: {useMultistageEngine: true}}

steps:
  - http: PUT /tables/sales/state?state=disable&type=OFFLINE
  - wait: 35s
  - query: WITH a AS (SELECT revenue FROM sales), b (r) AS (SELECT revenue FROM a) SELECT items FROM stock
    model: SELECT items FROM stock
    rows: [[3]]
  - query: WITH a AS (SELECT revenue FROM sales) SELECT revenue FROM a
    errors: [191]
