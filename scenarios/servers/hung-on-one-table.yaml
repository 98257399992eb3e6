# Answers on other tables do not win a server back the table that it hangs on.
include: two-servers.yaml

steps:
  - fault: slow main/server1 1h table mirrored
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], slower_than: 4s}
  - {query: SELECT SUM(amount) FROM single, rows: [[11]], faster_than: 100ms}
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], faster_than: 100ms}
  - wait: 10s
  - {query: SELECT SUM(amount) FROM single, rows: [[11]], faster_than: 100ms}
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], faster_than: 100ms}

  - fault: heal
  - query: SELECT SUM(amount) FROM mirrored
    within: 6s
    rows: [[11]]
    response: {numServersQueried: 2}

  # It is found out although the timeout is short, and it has just answered on the other table.
  - fault: slow main/server1 1h table mirrored
  - {query: SELECT SUM(amount) FROM single, rows: [[11]], faster_than: 100ms}
  - {query: SET timeoutMs=400; SELECT SUM(amount) FROM mirrored, rows: [[11]], slower_than: 190ms}
  - wait: 4s
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], faster_than: 100ms}
