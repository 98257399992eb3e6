# A crashed server stays in the routes until its session expires. Until then it refuses connections.
include: two-servers.yaml

steps:
  - fault: crash main/server1

  # The replica takes over. The lost server is not counted, or clients would report a timeout.
  - query: SELECT SUM(amount) FROM mirrored
    rows: [[11]]
    response: {partialResult: false, numServersQueried: 1, numServersResponded: 1, numSegmentsQueried: 2}
    faster_than: 100ms
  # With no replica, the other server's rows are kept, and it is not blamed.
  - query: SELECT SUM(amount) FROM single
    rows: [[10]]
    errors: [425, 427]
    message: 1 servers [
    response: {numServersQueried: 2, numServersResponded: 1}
    faster_than: 100ms

  - wait: 45s
  - query: SELECT SUM(amount) FROM single
    rows: [[10]]
    errors: [305]
    message: "1 segments unavailable: [single_0], with routing policy: balanced [offline]"

  - fault: start main/server1
  - query: SELECT SUM(amount) FROM single
    within: 15s
    rows: [[11]]
