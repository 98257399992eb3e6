# Which replica has drifted?
include: shops.yaml
defaults:
  options: {useMultistageEngine: true}

steps:
  - load: lima/orders
    segment: orders_1
    only: lima/server3
    rows: [[2, oil, 250]]
  - query: |
      WITH copies AS (
        SELECT $segmentName AS segment, hostName() AS host, COUNT(*) AS docs, SUM(amount) AS total
        FROM clusterAllReplicas('south', default.orders) GROUP BY 1, 2, _shard_num)
      SELECT DISTINCT a.segment, a.host, a.docs, a.total FROM copies a JOIN copies b
      ON a.segment = b.segment AND (a.docs <> b.docs OR a.total <> b.total)
    rows: [[orders_1, lima/server2, 1, 200], [orders_1, lima/server3, 1, 250]]

  # A copy that has lost all its rows gives no group to compare, so count the copies too.
  - load: lima/orders
    segment: orders_1
    only: lima/server3
    rows: []
  - query: |
      SELECT $segmentName, DISTINCTCOUNT(_shard_num) FROM clusterAllReplicas('south', default.orders)
      GROUP BY 1 HAVING DISTINCTCOUNT(_shard_num) < 2
    rows: [[orders_1, 1]]
