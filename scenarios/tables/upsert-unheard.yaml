# A limit that cuvee's broker shares with Pinot's. A server hides the rows that a new segment replaces,
# but reads that segment unasked for only `newSegmentTrackingTimeMs`. A broker that has not heard of
# it by then gets neither row, and nothing in the reply tells it so.
include: stock.yaml
violates: [complete-or-flagged]

steps:
  - fault: lag main/broker1 15s
  - {load: main/stock_REALTIME, rows: [[1, 2]], as: loading}
  - wait: 3s
  - {query: "SELECT id, version FROM stock WHERE id < 3 ORDER BY id", rows: [[1, 2], [2, 1]]}
  - wait: 9s
  - query: SELECT id, version FROM stock WHERE id < 3 ORDER BY id
    model: SELECT id, version FROM stock WHERE id < 3 ORDER BY id LIMIT 10
    rows: [[2, 1]]
  - await: loading
  - {query: "SELECT id, version FROM stock WHERE id < 3 ORDER BY id", rows: [[1, 2], [2, 1]]}
