# Servers before Pinot 1.5 have no $partitionId, by which a request keeps to its own partitions. Each
# key still counts once while they read new segments unasked.
include: stock.yaml
config:
  cuvee.server.version: 1.4.0

steps:
  - {load: main/stock_REALTIME, rows: [[1, 2]]}
  - {load: main/stock_REALTIME, rows: [[2, 2]]}
  - query: SELECT id, version FROM stock ORDER BY id
    rows: &latest [[1, 2], [2, 2], [3, 1], [4, 1]]
  - {query: "SELECT id, version FROM stock ORDER BY id", rows: *latest}

  # server2 is asked for each of its two partitions in a request of its own.
  - fault: fail main/server1 235
  - {query: "SELECT id, version FROM stock ORDER BY id", rows: *latest}
  - {query: "SELECT id, version FROM stock ORDER BY id", rows: *latest}
