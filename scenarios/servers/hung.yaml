# A server that hangs on queries while its /health answers stalls one query. It is taken back only
# when it answers a query again.
include: two-servers.yaml

steps:
  - fault: slow main/server1 1h
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], slower_than: 4s}
  - {http: GET /health, at: main/server1, text: OK}
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], faster_than: 100ms}
  - wait: 5s
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], faster_than: 100ms}
  - wait: 1m
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], faster_than: 100ms}
  - wait: 5s
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], faster_than: 100ms}
  - query: SELECT SUM(errors_count) FROM system.clusters
    rows: [[1]]

  - fault: heal
  - query: SELECT SUM(amount) FROM mirrored
    within: 6s
    rows: [[11]]
    response: {numServersQueried: 2}
