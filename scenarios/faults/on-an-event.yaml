# With 'on', a fault waits for a moment that no 'wait' could hit.
include: ../two-coasts.yaml

steps:
  # The server dies after it has begun the request, and before it replies.
  - fault: slow west/server2 100ms
  - fault: crash west/server2
    on: west/server2 server.request
  - wait: 1m
  - http: GET /health
    at: west/server2
  - query: SELECT SUM(revenue) FROM sales
    rows: [[330]]
    errors: [425, 427]

  # It fires only once.
  - fault: start west/server2
  - query: SELECT SUM(revenue) FROM sales
    within: 5s
    rows: [[4330]]
