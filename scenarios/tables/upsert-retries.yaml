# A server settles an upsert table's keys among all the segments that it holds, and for ten seconds
# reads a new one unasked. Whichever servers answer, each key counts once, with its latest row.
include: stock.yaml

steps:
  - {load: main/stock_REALTIME, rows: [[1, 2]]}
  - {load: main/stock_REALTIME, rows: [[2, 2]]}

  # Queries take the replicas in turn, so server2 is asked for one partition and then the other.
  - query: SELECT id, version FROM stock ORDER BY id
    rows: &latest [[1, 2], [2, 2], [3, 1], [4, 1]]
  - {query: "SELECT id, version FROM stock ORDER BY id", rows: *latest}

  # A retry takes the whole partition to server2, in a request of its own.
  - fault: fail main/server1 235
  - {query: "SELECT id, version FROM stock ORDER BY id", rows: *latest}
  - {query: "SELECT id, version FROM stock ORDER BY id", rows: *latest}
  - fault: heal

  # So does a second request, sent because the first has had no answer.
  - fault: slow main/server3 2s
  - query: SELECT id, version FROM stock ORDER BY id
    rows: *latest
    options: {timeoutMs: 1000}
  - query: SELECT id, version FROM stock ORDER BY id
    rows: *latest
    options: {timeoutMs: 1000}
  - fault: heal

  # With both of its servers failing, a partition is left out whole, and the answer says so.
  - fault: fail main/server2 235
  - fault: fail main/server3 235
  - query: SELECT id, version FROM stock ORDER BY id
    rows: [[2, 2], [4, 1]]
    errors: [235]
