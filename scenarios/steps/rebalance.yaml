# A rebalance moves segments, or gives them more replicas, while queries go on.
include: ../two-coasts.yaml

steps:
  - rebalance: west/sales_west
    servers: [west/server2]
    as: move
  - {query: SELECT SUM(revenue) FROM sales, rows: [[4330]]}
  - await: move
  - query: SELECT region, $hostName FROM sales WHERE revenue > 100
    rows: [[CA, west/server2], [WA, west/server2]]

  - rebalance: west/sales_west
    servers: [west/server1, west/server2]
    replicas: 2
  - fault: crash west/server2
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4330]]
