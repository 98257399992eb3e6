# The system tables, in both dialects. A shard that was never seen has a row too.
include: shops.yaml
config:
  cuvee.remote_servers.default: vault:5,oslo
faults:
  - crash vault

steps:
  - query: |
      SELECT cluster, shard_num, shard_weight, shard_name, replica_num, host_name, is_local,
             is_active, errors_count FROM system.clusters WHERE cluster <> 'south'
    rows:
      - [default, 1, 5, vault, 0, "", false, false, 0]
      - [default, 2, 1, oslo, 1, oslo/server1, true, true, 0]
      - [world, 1, 1, oslo, 1, oslo/server1, true, true, 0]
      - [world, 2, 2, lima, 1, lima/server1, false, true, 0]
      - [world, 2, 2, lima, 2, lima/server2, false, true, 0]
      - [world, 2, 2, lima, 3, lima/server3, false, true, 0]
  - query: SELECT COUNT(DISTINCT host_address || port) FROM SYSTEM.CLUSTERS WHERE is_active = 1
    options: {useMultistageEngine: true}
    database: shop
    rows: [[4]]
  - {query: SELECT * FROM system.one, database: shop, columns: [dummy], rows: [[0]]}
  - {query: SELECT * FROM macros, database: system, rows: [[everywhere, world]]}
  - query: SELECT COUNT(*), MAX(macro) FROM system.macros WHERE macro = 'none'
    options: {useMultistageEngine: true}
    rows: [[0, null]]
  - query: SELECT cluster, table, SUM(rows) FROM system.segments GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 3
    rows: [[lima, orders_OFFLINE, 6], [oslo, items_OFFLINE, 3], [lima, items_OFFLINE, 2]]
    errors: [510]
  - query: SELECT _shard_num, COUNT(*) FROM clusterAllReplicas(south, system.segments) GROUP BY 1
    rows: [[1, 3], [2, 2], [3, 2]]
  - {query: "SELECT * FROM cluster('default', default.orders)", rows: none, errors: [510]}
  - {query: SELECT * FROM system.tables, errors: [190], message: is reserved}
