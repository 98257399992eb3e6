# A broker whose view of ZooKeeper lags answers, rightly, from the past.
include: ../two-coasts.yaml

steps:
  - fault: lag east/broker1 5s
  - load: east/sales_east
    rows: [[VT, 50000]]
    as: upload
  - wait: 2s
  - {query: SELECT SUM(revenue) FROM sales, at: east/broker2, rows: [[54330]]}
  - {query: SELECT SUM(revenue) FROM sales, at: east/broker1, rows: [[4330]]}

  - await: upload
    slower_than: 5s
  - {query: SELECT SUM(revenue) FROM sales, at: east/broker1, rows: [[54330]]}
