# A server hides the rows that a new segment replaces, but reads that segment unasked for only
# `newSegmentTrackingTimeMs`. A broker that is further behind than that gets neither row, and says so.
include: stock.yaml

steps:
  - fault: lag main/broker1 15s
  - {load: main/stock_REALTIME, rows: [[1, 2]], as: loading}
  - wait: 1500ms
  - {query: "SELECT id, version FROM stock WHERE id < 3 ORDER BY id", rows: [[1, 2], [2, 1]]}
  - wait: 10500ms
  - query: SELECT id, version FROM stock WHERE id < 3 ORDER BY id
    rows: [[2, 1]]
    errors: [305]
    message: may lack the keys of new segments
  - fault: heal
  - await: loading
  - query: SELECT id, version FROM stock WHERE id < 3 ORDER BY id
    rows: [[1, 2], [2, 1]]
    within: 15s
