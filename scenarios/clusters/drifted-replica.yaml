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
        FROM clusterAllReplicas('south', default.orders) GROUP BY 1, 2)
      SELECT DISTINCT a.segment, a.host, a.docs, a.total FROM copies a JOIN copies b
      ON a.segment = b.segment AND (a.docs <> b.docs OR a.total <> b.total)
    rows: [[orders_1, lima/server2, 1, 200], [orders_1, lima/server3, 1, 250]]
