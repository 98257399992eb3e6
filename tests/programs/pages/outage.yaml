# It fails at its last step: a replica hides the crash in west, but nothing can hide the partition.
config:
  pinot.broker.enable.query.cancellation: true
  pinot.server.enable.query.cancellation: true
clusters:
  east:
    tables:
      sales_east: {columns: {region: STRING, revenue: LONG}, rows: [[NY, 10], [MA, 20]]}
  west:
    servers: 2
    tables:
      sales_west:
        columns: {region: STRING, revenue: LONG}
        rows: [[CA, 70], [WA, 40]]
        segments: 2
        replicas: 2
  apac:
    tables:
      sales_apac: {columns: {region: STRING, revenue: LONG}, rows: [[JP, 50]]}
logical_tables:
  sales: [sales_east, sales_west, sales_apac]
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - query: SELECT SUM(revenue) FROM sales
    rows: [[190]]
  - fault: slow east/server1 5s times 1
  - query: SELECT MAX(revenue) FROM sales
    as: slow
  - http: DELETE /query/${slow.broker}/${slow.id}
  - await: slow
    errors: [503]
  - query: SELECT profit FROM sales
    errors: [710]
  - wait: 1m
  - fault: crash west/server1
  - fault: partition east apac
  - query: SELECT region, revenue FROM sales ORDER BY revenue DESC
    rows: [[CA, 70], [JP, 50], [WA, 40], [MA, 20], [NY, 10]]
