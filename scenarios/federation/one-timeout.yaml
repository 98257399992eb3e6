# Clusters are asked at the same time, so a query pays the round trip to the farthest. One timeout
# covers them all.
include: regions.yaml
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - query: SELECT SUM(amount) FROM orders
    rows: [[133]]
  - fault: delay paris/broker1 tokyo/servers 300ms
  - fault: delay paris/broker1 lima/servers 1s
  - query: SELECT SUM(amount) FROM orders
    rows: [[133]]
    slower_than: 2s
    faster_than: 2300ms
  - query: SET timeoutMs=1500; SELECT SUM(amount) FROM orders
    rows: [[33]]
    errors: [427]
    faster_than: 1600ms
