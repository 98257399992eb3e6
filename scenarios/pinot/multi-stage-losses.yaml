# On a logical table, Pinot's multi-stage engine says nothing of a lost segment or a disabled member.
include: two-regions.yaml
violates: [complete-or-flagged]

steps:
  - http: PUT /tables/sales_west/state?type=offline&state=disable
    at: west/controller
  - {query: SELECT SUM(amount) FROM sales, rows: [[1]], errors: [191], within: 5s}
  - {query: SET useMultistageEngine=true; SELECT SUM(amount) FROM sales, rows: [[1]]}
  - http: PUT /tables/sales_west/state?type=offline&state=enable
    at: west/controller
  - {query: SELECT SUM(amount) FROM sales, rows: [[111]], within: 5s}

  - fault: offline west/sales_west sales_west_1
  - {query: SELECT SUM(amount) FROM sales, rows: [[11]], errors: [305]}
  - {query: SET useMultistageEngine=true; SELECT SUM(amount) FROM sales, rows: [[11]]}
