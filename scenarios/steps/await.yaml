# With 'as', a step goes on in the background, and is judged at its 'await'.
include: ../two-coasts.yaml

steps:
  - fault: slow west/server1 1s
  - query: SELECT SUM(revenue) FROM sales
    as: long
  - query: SELECT COUNT(*) FROM sales_east
    options: {enableMultiClusterRouting: false}
    rows: [[2]]
    faster_than: 100ms

  # Its request id and its broker's id can stand in any later text.
  - wait: 5s
  - await: long
    rows: [[4330]]
    response: {requestId: "${long.id}", brokerId: "${long.broker}"}
    slower_than: 1s
    faster_than: 2s
