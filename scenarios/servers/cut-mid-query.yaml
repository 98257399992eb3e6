# A server dies while it works on two queries.
include: two-servers.yaml

steps:
  - fault: slow main/server1 2s
  - query: SELECT SUM(amount) FROM mirrored
    as: covered
  - query: SELECT SUM(amount) FROM single
    as: exposed
  - wait: 200ms
  - fault: crash main/server1
  - await: covered
    rows: [[11]]
    faster_than: 500ms
  - await: exposed
    rows: [[10]]
    errors: [425, 427]
    message: is inactive
