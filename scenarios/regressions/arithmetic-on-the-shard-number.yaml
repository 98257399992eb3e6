# `_shard_num` is a constant for each shard, so the broker folds the calls on it. They must keep the
# type that a server gives them, or the shards' sets of distinct values cannot be merged.
include: ../clusters/shops.yaml
steps:
  - query: SELECT SUM(DISTINCT _shard_num * 2) FROM cluster('world', default.orders)
    model: SELECT TOTAL(DISTINCT _shard_num * 2) FROM "cluster(world, orders)"
    rows: [[6.0]]
  - query: SELECT _shard_num + 1, COUNT(*) FROM cluster('world', default.orders) GROUP BY 1 ORDER BY 1
    rows: [[2.0, 2], [3.0, 3]]
