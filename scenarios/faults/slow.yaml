# A slow server takes longer over each query. 'table' and 'times' narrow that down.
include: ../two-coasts.yaml

steps:
  - fault: slow west/servers 1s table refunds
  - query: SELECT SUM(revenue) FROM sales
    faster_than: 500ms
  - query: SELECT SUM(amount) FROM refunds
    at: west/broker1
    options: {enableMultiClusterRouting: false}
    rows: [[5]]
    slower_than: 1s

  - fault: slow west/server1 1s times 1
  - query: SELECT SUM(revenue) FROM sales
    slower_than: 1s
  - query: SELECT SUM(revenue) FROM sales
    faster_than: 500ms
