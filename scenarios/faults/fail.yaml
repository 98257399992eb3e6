# Any error code on demand, from a server or from a broker.
include: ../two-coasts.yaml

steps:
  - fault: fail west/server1 245 times 1
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4030]]
    errors: [245]
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4330]]

  - fault: fail east/broker1 429 times 2 table sales
  - query: SELECT COUNT(*) FROM sales_east
    options: {enableMultiClusterRouting: false}
    rows: [[2]]
  - {query: SELECT SUM(revenue) FROM sales, rows: none, errors: [429]}
  - {query: SELECT SUM(revenue) FROM sales, rows: none, errors: [429]}
  - {query: SELECT SUM(revenue) FROM sales, rows: [[4330]]}

  # As a proxy before the broker would fail.
  - fault: fail east/brokers http 502 for 10s
  - query: SELECT SUM(revenue) FROM sales
    status: 502
  - wait: 10s
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4330]]
