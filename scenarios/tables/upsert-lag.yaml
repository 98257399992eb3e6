# A ZooKeeper member that lags still answers reads at once. It cannot answer a sync, and so the
# broker learns that its routes may be too old for an upsert table.
include: stock.yaml

steps:
  # While nothing changes, a member that lags lacks nothing.
  - fault: lag main/broker1 20s
  - wait: 9s
  - {query: "SELECT id, version FROM stock WHERE id < 3 ORDER BY id", rows: [[1, 1], [2, 1]]}

  - {load: main/stock_REALTIME, rows: [[1, 2]], as: upload}
  - wait: 15s
  - query: SELECT id, version FROM stock WHERE id < 3 ORDER BY id
    rows: [[2, 1]]
    errors: [305]
    message: may lack the keys of new segments
  - fault: heal
  - await: upload
  - query: SELECT id, version FROM stock WHERE id < 3 ORDER BY id
    rows: [[1, 2], [2, 1]]
    within: 15s
