# What is missing leaves no rows, or with skip_unavailable_shards the others, and one same error.
include: shops.yaml
config:
  zk.client.session.timeout.ms: 6000
  cuvee.remote_servers.all: vault,oslo,lima
logical_tables:
  sales: [orders]

steps:
  - query: SELECT SUM(price) FROM cluster('all', default.items)
    rows: none
    errors: [190]
    message: "'items' does not exist in cluster 'vault'"
  - query: SET skip_unavailable_shards=1; SELECT _shard_num, SUM(price) FROM cluster('all', items) GROUP BY 1
    rows: [[2, 14], [3, 6]]
    errors: [190]
  - {query: "SELECT 1 FROM cluster(world, sales)", errors: [190], message: is a logical table}

  # Another replica answers for cluster(), and none can for clusterAllReplicas().
  - fault: fail lima/server1 210
  - {query: "SELECT SUM(amount) FROM cluster(world, orders)", rows: [[730]]}
  - {query: "SELECT SUM(amount) FROM clusterAllReplicas(world, orders)", rows: none, errors: [210]}
  - query: SELECT SUM(amount) FROM clusterAllReplicas(world, orders)
    options: {skip_unavailable_shards: 1}
    rows: [[930]]
    errors: [210]
  - query: SELECT SUM(amount) FROM clusterAllReplicas(world, orders)
    options: {useMultistageEngine: true}
    rows: none
    errors: [200]
  - query: SELECT SUM(amount) FROM clusterAllReplicas(world, orders)
    options: {useMultistageEngine: true, skip_unavailable_shards: true}
    rows: [[930]]
    errors: [200]
  - query: SELECT MAX(errors_count) > 0 FROM system.clusters WHERE host_name = 'lima/server1'
    rows: [[true]]

  - fault: stop lima/server1
  - query: SELECT SUM(amount) FROM clusterAllReplicas(world, orders)
    rows: none
    errors: [305]
    message: "[orders_0, orders_2], with routing policy: balanced [offline], on lima/server1, in cluster 'lima'"
    within: 15s
  - query: SET skip_unavailable_shards=1; SELECT hostName() FROM clusterAllReplicas(south)
    rows: [[lima/server2], [lima/server3]]
    errors: [305]
  - query: SELECT SUM(amount) FROM clusterAllReplicas(world, orders)
    options: {useMultistageEngine: true, skip_unavailable_shards: 1}
    rows: [[930]]
    errors: [235]
  - fault: offline lima/orders orders_1
  - {query: "SELECT SUM(amount) FROM cluster(world, orders)", rows: none, errors: [305], within: 5s}

  - fault: partition oslo lima
  - wait: 8s
  - {query: SELECT COUNT(*) FROM cluster(world), rows: none, errors: [510]}
  - query: SELECT COUNT(*) FROM cluster(world, orders) JOIN items USING (item)
    options: {useMultistageEngine: true}
    rows: none
    errors: [510]
  - query: SELECT COUNT(*) FROM cluster(world, orders) JOIN sales USING (item)
    options: {useMultistageEngine: true, skip_unavailable_shards: 1, enableMultiClusterRouting: true}
    rows: [[2]]
    response: {exceptions: [{errorCode: 510}]}
    errors: [510]
  - query: SELECT shard_name, COUNT(*) FROM system.clusters WHERE cluster = 'all' AND is_active = 0 GROUP BY 1
    rows: [[lima, 3]]
  - {query: SELECT DISTINCT cluster FROM system.segments, rows: [[oslo], [vault]], errors: [510]}
