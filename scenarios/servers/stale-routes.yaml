# The broker hears late of changes, and asks servers for segments that they have given up.
include: two-servers.yaml

steps:
  # A server keeps a segment for a minute after it has moved, so old routes still work.
  - fault: lag main/broker1 20s
  - rebalance: main/single
    servers: [main/server2]
    replicas: 1
    as: move
  - wait: 10s
  - query: SELECT COUNT(*), SUM(amount) FROM single
    rows: [[2, 11]]
  - fault: heal
  - await: move

  # After that minute it reads fewer segments than it was asked for, which never goes unflagged.
  - fault: lag main/broker1 2m
  - http: DELETE /segments/mirrored_OFFLINE/mirrored_0
  - wait: 70s
  - query: SELECT SUM(amount) FROM mirrored
    rows: [[10]]
    errors: [235]
    message: missing on server
