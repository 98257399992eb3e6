# A server that hangs costs one query half of its time. Later queries go round it.
include: two-servers.yaml
defaults:
  options: {timeoutMs: 2000}

steps:
  - fault: pause main/server1
  - query: SELECT SUM(amount) FROM mirrored
    rows: [[11]]
    slower_than: 990ms
    faster_than: 1100ms
  - query: SELECT SUM(amount) FROM mirrored
    rows: [[11]]
    faster_than: 100ms

  # It is still asked where it has the only copy, and waited for until the deadline.
  - query: SELECT SUM(amount) FROM single
    rows: [[10]]
    errors: [427]
    slower_than: 1990ms
    faster_than: 2100ms

  # Once it answers a probe, it gets its share again.
  - fault: heal
  - query: SELECT SUM(amount) FROM mirrored
    within: 15s
    rows: [[11]]
    response: {numServersQueried: 2}
