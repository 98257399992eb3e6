# An isolated server is silent at first. Once its session has expired, its segment has no replica.
include: ../two-coasts.yaml

steps:
  - fault: isolate west/server1
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4030]]
    errors: [427]

  # No fault touches the client unless it is named.
  - http: GET /health/liveness
    at: west/server1

  - wait: 45s
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4030]]
    errors: [305]
    message: sales_west_0
    faster_than: 500ms
