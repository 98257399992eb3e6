# A server that is stopped finishes its queries and leaves, so brokers know at once that it is gone.
include: ../two-coasts.yaml

steps:
  - fault: slow west/server2 500ms
  - query: SELECT SUM(revenue) FROM sales
    as: under-way
  - wait: 100ms
  - fault: stop west/server2
  - await: under-way
    rows: [[4330]]

  - query: SELECT SUM(revenue) FROM sales
    within: 2s
    rows: [[330]]
    errors: [305]
