# The broker hears late of a rebalance, and asks a server for segments that it has given up.
include: two-servers.yaml

steps:
  - fault: lag main/broker1 20s
  - rebalance: main/mirrored
    servers: [main/server2]
    replicas: 1
    as: move
  - wait: 10s
  - query: SELECT COUNT(*), SUM(amount) FROM mirrored
    rows: [[2, 11]]
    response: {numServersQueried: 1}
  - fault: heal
  - await: move
