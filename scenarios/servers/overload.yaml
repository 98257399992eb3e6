# Requests to one server wait their turn, and past its limit of queries the broker turns more away.
include: two-servers.yaml
config:
  cuvee.broker.max.server.requests: 1
  cuvee.broker.max.running.queries: 2

steps:
  - fault: slow main/servers 1s
  - {query: SELECT SUM(amount) FROM single, as: first}
  - {query: SELECT SUM(amount) FROM single, as: second}
  - query: SELECT SUM(amount) FROM single
    rows: none
    errors: [429]
    faster_than: 100ms
  - {await: first, rows: [[11]], faster_than: 1100ms}
  - {await: second, rows: [[11]], slower_than: 1900ms}
