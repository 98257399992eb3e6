# Neither function nor any system table shows an unlisted cluster, another database, another tenant's
# table, or a table that the caller may not read.
include: shops.yaml
config:
  pinot.broker.access.control.class: org.apache.pinot.broker.broker.BasicAuthAccessControlFactory
  pinot.broker.access.control.principals: admin,clerk,guest
  pinot.broker.access.control.principals.admin.password: a
  pinot.broker.access.control.principals.clerk.password: c
  pinot.broker.access.control.principals.clerk.tables: items
  pinot.broker.access.control.principals.guest.password: g
  pinot.broker.access.control.principals.guest.excludeTables: ORDERS,system.clusters
clusters:
  oslo:
    tables:
      pay.wages: {columns: {amount: LONG}, rows: [[1]]}
      ledger: {columns: {amount: LONG}, rows: [[1]]}
  lima:
    tables:
      Pay.wages: {columns: {amount: LONG}, rows: [[10]]}
      system.segments: {columns: {amount: LONG}, rows: [[10]]}

steps:
  - znode: oslo/PROPERTYSTORE/CONFIGS/TABLE/ledger_OFFLINE
    data:
      id: ledger_OFFLINE
      simpleFields: {tableName: ledger_OFFLINE, tableType: OFFLINE, tenants: '{"broker":"Finance"}',
                     segmentsConfig: '{"replication":"1"}', tableIndexConfig: "{}", metadata: "{}"}

  # The cluster vault is a remote, but no list names it.
  - query: SELECT * FROM cluster(vault, orders)
    headers: &admin {Authorization: Basic YWRtaW46YQ==}
    errors: [700]
    message: "Unknown cluster 'vault'. system.clusters lists those of cuvee.remote_servers"
  - {query: SELECT 1 FROM clusterAllReplicas(vault), headers: *admin, errors: [700]}
  - {query: SELECT DISTINCT shard_name FROM system.clusters, headers: *admin, rows: [[oslo], [lima]]}
  - fault: crash vault
  - wait: 32s
  - query: SELECT DISTINCT cluster, table FROM system.segments
    headers: *admin
    rows: [[oslo, items_OFFLINE], [oslo, orders_OFFLINE], [lima, items_OFFLINE], [lima, orders_OFFLINE]]
  - {query: "SELECT * FROM cluster(default, ledger)", headers: *admin, errors: [410]}

  # pay and Pay are two databases, though no one cluster has both.
  - {query: SELECT table FROM system.segments, database: pay, headers: *admin, rows: [[pay.wages_OFFLINE]]}
  - query: SELECT table FROM cluster(world, system.segments)
    options: {useMultistageEngine: true, database: Pay}
    headers: *admin
    rows: [[Pay.wages_OFFLINE]]
  - {query: SELECT table FROM segments, database: system, headers: *admin, rows: []}
  - {query: SET database='Pay'; SELECT table FROM system.segments, database: pay, headers: *admin, errors: [700]}
  - {query: "SELECT * FROM cluster(south, wages)", database: pay, headers: *admin, errors: [190]}
  - {query: "SELECT * FROM cluster(south, Pay.wages)", database: pay, headers: *admin, errors: [190]}
  - query: SET skip_unavailable_shards=1; SELECT * FROM clusterAllReplicas(world, pay, WAGES)
    headers: *admin
    rows: [[1]]
    errors: [190]
  - {query: "SELECT * FROM cluster(world, default.orders)", database: pay, headers: *admin, errors: [700]}
  - {query: "SET database='pay'; SELECT * FROM cluster(world, orders)", headers: *admin, errors: [700]}
  - query: SELECT * FROM cluster(default, pay.wages)
    options: {useMultistageEngine: true}
    headers: *admin
    errors: [190]

  # A table that is not granted is refused alike, whether or not it exists.
  - query: SELECT SUM(price) FROM cluster(world, ITEMS)
    headers: &clerk {Authorization: Basic Y2xlcms6Yw==}
    rows: [[20]]
  - {query: SELECT DISTINCT table FROM system.segments, headers: *clerk, rows: [[items_OFFLINE]]}
  - query: SELECT DISTINCT table FROM clusterAllReplicas(world, system.segments)
    headers: &guest {Authorization: Basic Z3Vlc3Q6Zw==}
    rows: [[items_OFFLINE]]
  - {query: SELECT table FROM system.segments, database: pay, headers: *clerk, rows: []}
  - {http: POST /query/sql, at: oslo/broker1, headers: *clerk, status: 403,
     body: {sql: "SELECT * FROM cluster(south, default.orders, nocolumn)"}}
  - {http: POST /query/sql, at: oslo/broker1, headers: *clerk, status: 403,
     body: {sql: "SELECT * FROM cluster(south, default.absent)"}}
  - {http: POST /query/sql, at: oslo/broker1, headers: *guest, status: 403,
     body: {sql: "EXPLAIN PLAN FOR SELECT * FROM clusterAllReplicas(south, Orders_OFFLINE)"}}
  - {http: POST /query, at: oslo/broker1, headers: *clerk, status: 403,
     body: {sql: "SELECT 1 FROM items WHERE item IN (SELECT item FROM cluster(south, orders))"}}
  - {http: POST /query/sql, at: oslo/broker1, headers: *guest, status: 403,
     body: {sql: SELECT * FROM system.clusters}}
  - {http: POST /query/sql, at: oslo/broker1, status: 401, body: {sql: SELECT * FROM system.macros}}
