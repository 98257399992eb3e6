# A reply that cannot be decoded is set aside whole.
include: two-servers.yaml

steps:
  - fault: garble main/server1
  - query: SELECT SUM(amount) FROM mirrored
    rows: [[11]]
  - query: SELECT SUM(amount) FROM single
    rows: [[10]]
    errors: [500]
