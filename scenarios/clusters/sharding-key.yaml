# A filter that pins the sharding key spares the other shards, even one that is gone.
include: shops.yaml
config:
  zk.client.session.timeout.ms: 6000
defaults:
  options: {optimize_skip_unused_shards: 1}

steps:
  - fault: crash lima
  - wait: 8s
  - query: SELECT amount FROM cluster(world, default.orders, id) WHERE id IN (3, -3, 6)
    rows: [[10], [20]]
  - query: SELECT amount FROM clusterAllReplicas(world, default.orders, id) WHERE id = 3 OR id = 0
    options: {useMultistageEngine: true}
    rows: [[10]]
  - query: SELECT amount FROM cluster(world, default.orders, id) WHERE id IN (1, 3) AND id IN (3, 2)
    rows: [[10]]
  - query: SELECT amount FROM cluster(world, default.orders, id % 3) WHERE id % 3 = 0
    rows: [[10], [20]]
  - query: SELECT amount FROM cluster(world, default.orders, ABS(id) / 2 + 2) WHERE id = -3
    rows: [[20]]
  - query: |
      SELECT amount FROM cluster(world, default.orders, id + LENGTH(item))
      WHERE id = 3 AND item IN ('tea', 'jam')
    rows: [[10]]

  # -1 mod 3 is 2, which lima owns. The other filters do not pin the key.
  - {query: "SELECT id FROM cluster(world, default.orders, id) WHERE id = -1", errors: [510]}
  - {query: "SELECT id FROM cluster(world, default.orders, id) WHERE id >= 3", errors: [510]}
  - {query: "SELECT id FROM cluster(world, default.orders, id) WHERE id = 3 OR amount = 1", errors: [510]}
  - {query: "SELECT id FROM cluster(world, default.orders, id + amount) WHERE id = 3", errors: [510]}
  - {query: "SELECT id FROM cluster(world, default.orders, 3 / id) WHERE id = 0", errors: [510]}
  - {query: "SELECT id FROM cluster(world, default.orders, rand()) WHERE id = 3", errors: [510]}
  - {query: "SELECT id FROM cluster(world, default.orders) WHERE id = 3", errors: [510]}
  - query: SELECT id FROM cluster(world, default.orders, id) WHERE id = 3
    options: {optimize_skip_unused_shards: 0}
    errors: [510]
