# Every form of the two functions, and what is refused.
include: shops.yaml
config:
  cuvee.macros.half: wor
  cuvee.macros.nested: "{half}ld"
  cuvee.macros.loop: "{loop}"

steps:
  - {query: SELECT * FROM cluster(), columns: [dummy], rows: [[0]]}
  - {query: SELECT hostName() FROM clusterAllReplicas(), rows: [[oslo/server1]]}
  - {query: SELECT DISTINCT cluster FROM system.clusters, rows: [[default], [south], [world]]}
  - query: SELECT _shard_num, $clusterName, hostName() FROM cluster('world')
    types: [INT, STRING, STRING]
    rows: [[1, oslo, oslo/server1], [2, lima, lima/server1]]
  - query: SELECT _shard_num, hostName() FROM clusterAllReplicas(world, system.one)
    rows: [[1, oslo/server1], [2, lima/server1], [3, lima/server2], [4, lima/server3]]
  - {query: SELECT 1 FROM clusterAllReplicas('south'), rows: [[1], [1], [1]]}
  - query: SELECT * FROM cluster('default', default.orders)
    columns: [amount, id, item]
    rows: [[10, 3, tea], [20, -3, jam]]
  - query: SELECT SUM(orders.amount) FROM cluster('world', default, orders)
    model: SELECT SUM(amount) FROM "cluster(world, orders)"
    rows: [[730]]
    response: {tablesQueried: [orders]}
  - {query: "SELECT SUM(amount) FROM CLUSTER('world', 'default', 'ORDERS_OFFLINE')", rows: [[730]]}
  - {query: "SELECT SUM(amount) FROM cluster('{everywhere}', 'default.orders', id)", rows: [[730]]}
  - {query: "SELECT SUM(amount) FROM cluster('{half}ld', default, orders, rand())", rows: [[730]]}
  - {query: "SELECT SUM(amount) FROM cluster('{nested}', orders)", rows: [[730]]}
  - query: SELECT SUM(amount) FROM cluster('south', default.orders)
    options: {enableMultiClusterRouting: true}
    rows: [[700]]
  - query: |
      SELECT _shard_num, hostName(), SUM(amount) FROM clusterAllReplicas('world', default.orders)
      GROUP BY 1, 2 ORDER BY 1
    rows: [[1, oslo/server1, 30], [2, lima/server1, 500], [3, lima/server2, 300], [4, lima/server3, 600]]
  - query: SELECT SUM(amount) FROM clusterAllReplicas('world', default.orders) WHERE _shard_num = 3
    rows: [[300]]
    response: {numServersQueried: 1}
  - {query: "SELECT SUM(amount) FROM clusterAllReplicas('{everywhere}', default, orders, id)", rows: [[1430]]}
  - query: EXPLAIN PLAN FOR SELECT COUNT(*) FROM clusterAllReplicas('world', default.orders)

  # Wherever a table may stand, beside plain tables and the system's.
  - query: |
      SELECT c.shard_name, SUM(o.amount * items.price) FROM cluster('world', default.orders) o
      JOIN items ON items.item = o.item
      JOIN system.clusters c ON c.shard_num = o._shard_num AND c.cluster = 'world'
      WHERE c.replica_num = 1 AND o.item IN (SELECT item FROM clusterAllReplicas('south', items))
      GROUP BY 1
    options: {useMultistageEngine: true}
    rows: [[oslo, 80], [lima, 1000]]
  - query: SELECT * FROM cluster('south', default.items) WHERE items._shard_num = 1
    options: {useMultistageEngine: true}
    columns: [item, price]
    rows: [[tea, 2], [jam, 4]]

  - {query: SELECT _shard_num FROM orders, errors: [710]}
  - {query: "SELECT 1 FROM cluster('mars')", errors: [700], message: "Unknown cluster 'mars'"}
  - {query: "SELECT 1 FROM cluster('{mars}')", errors: [700], message: "Unknown macro 'mars'"}
  - {query: "SELECT 1 FROM cluster('{half')", errors: [700], message: "'{half' has a { without a }"}
  - {query: "SELECT 1 FROM cluster('{loop}')", errors: [700], message: limit of 100 macros}
  - {query: SELECT 1 FROM cluster(7), errors: [700], message: [name of a cluster, column 23]}
  - {query: "SELECT 1 FROM cluster(world, default, 7)", errors: [700], message: name of a table}
  - {query: "SELECT 1 FROM cluster(world, default.orders, id, 1)", errors: [700], message: one more argument}
  - {query: "SELECT 1 FROM cluster(world, default.orders, item)", errors: [700], message: item is STRING}
  - {query: "SELECT 1 FROM cluster(world, default.orders, nr)", errors: [700], message: "'nr'"}
  - {query: "SELECT 1 FROM cluster(world, default.orders, MAX(id))", errors: [700], message: sharding key}
  - query: SELECT 1 FROM cluster(world, default.orders, ABS(ABS(ABS(ABS(ABS(ABS(ABS(ABS(ABS(id))))))))))
    errors: [700]
    message: limit of 500 terms
  - query: SELECT 1 FROM cluster(world, default.orders, (SELECT 1))
    errors: [700]
    message: no subquery
  - {query: "SELECT 1 FROM cluster(world, system.macros)", errors: [700], message: "broker's own"}
  - {query: SELECT 1 FROM remote(world), errors: [700], message: table function remote}
  - query: SET skip_unavailable_shards=2; SELECT 1 FROM cluster(world)
    errors: [700]
    message: skip_unavailable_shards must be 0 or 1
