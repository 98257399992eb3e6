# A server hides the rows that a new segment replaces, but reads that segment unasked for only
# `newSegmentTrackingTimeMs`. A broker that is further behind than that gets neither row, and says so.
include: stock.yaml

steps:
  - fault: partition main/broker1 main/zk
  - {load: main/stock_REALTIME, rows: [[1, 2]]}
  - {query: "SELECT id, version FROM stock WHERE id < 3 ORDER BY id", rows: [[1, 2], [2, 1]]}
  - wait: 12s
  - query: SELECT id, version FROM stock WHERE id < 3 ORDER BY id
    rows: [[2, 1]]
    errors: [305]
    message: may lack the keys of new segments
  - fault: heal
  - query: SELECT id, version FROM stock WHERE id < 3 ORDER BY id
    rows: [[1, 2], [2, 1]]
    within: 15s
