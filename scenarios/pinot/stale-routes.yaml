# Cut off from a remote's ZooKeeper, Pinot's broker misses new rows for as long as that lasts, and
# never says so.
include: two-regions.yaml
violates: [complete-or-flagged]

steps:
  - fault: partition east west/zk
  - {load: west/sales_west, rows: [[1000]]}
  - wait: 5m
  - {query: SELECT SUM(amount) FROM sales, rows: [[111]], response: {partialResult: false}}
