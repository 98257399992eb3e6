# A partition shows first as silent servers, then by the cluster's name. It ends by itself.
include: regions.yaml
defaults:
  options: {enableMultiClusterRouting: true, timeoutMs: 1000}

steps:
  - query: SELECT SUM(amount) FROM orders
    rows: [[133]]
  - fault: partition paris tokyo
  - query: SELECT SUM(amount) FROM orders
    rows: [[103]]
    errors: [427]
    response: {numServersQueried: 3, numServersResponded: 2}
    faster_than: 1100ms

  - wait: 10m
  - query: SELECT SUM(amount) FROM orders
    rows: [[103]]
    errors: [510]
    faster_than: 200ms
  - query: SELECT SUM(amount) FROM orders
    at: lima/broker1
    rows: [[133]]

  - fault: heal
  - query: SELECT SUM(amount) FROM orders
    within: 15s
    rows: [[133]]
