# Neither one user's short timeout nor one heavy query is held against a healthy server.
include: two-servers.yaml

steps:
  - fault: delay main/broker1 main/server1 40ms
  - query: SET timeoutMs=20; SELECT SUM(amount) FROM single
    rows: [[10]]
    errors: [427]
  - query: SELECT SUM(amount) FROM mirrored
    rows: [[11]]
    response: {numServersQueried: 2}

  # This one request takes long, and another replica answers it.
  - fault: slow main/server1 8s times 1
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], slower_than: 4s}
  - wait: 500ms
  - query: SELECT SUM(amount) FROM mirrored
    rows: [[11]]
    response: {numServersQueried: 2}
  - query: SELECT SUM(errors_count) FROM system.clusters
    rows: [[0]]

  # A server that does hang is found out although every timeout is short.
  - fault: heal
  - fault: slow main/server1 1h
  - wait: 1s
  - {query: SET timeoutMs=200; SELECT SUM(amount) FROM mirrored, rows: [[11]], slower_than: 90ms}
  - wait: 500ms
  - {query: SET timeoutMs=200; SELECT SUM(amount) FROM mirrored, rows: [[11]], faster_than: 90ms}
