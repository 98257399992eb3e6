# Servers and a broker that are stopped in good order cost no query its answer.
include: two-servers.yaml

steps:
  - fault: stop main/server1
  - {query: SELECT SUM(amount) FROM mirrored, rows: [[11]], faster_than: 100ms}
  - fault: start main/server1
  - {query: SELECT SUM(amount) FROM single, rows: [[11]], within: 15s}

  - fault: slow main/servers 1s
  - {query: SELECT SUM(amount) FROM mirrored, as: running}
  - fault: stop main/broker1
  - {await: running, rows: [[11]]}
