# cuvee.broker.retries=0 keeps the load on servers to one request each, at the price of completeness.
include: two-servers.yaml
config:
  cuvee.broker.retries: 0

steps:
  - fault: crash main/server1
  - query: SELECT COUNT(*) FROM mirrored
    rows: [[1]]
    errors: [425, 427]
  # The next query goes round the server that failed.
  - query: SELECT COUNT(*) FROM mirrored
    rows: [[2]]
