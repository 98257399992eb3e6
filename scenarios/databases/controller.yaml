# The header puts a schema, a table, a segment and a logical table in its database.
include: teams.yaml

steps:
  - http: POST /schemas
    database: farm
    body: {schemaName: orders, dimensionFieldSpecs: [{name: amount, dataType: LONG}]}
  - http: POST /tables
    database: farm
    body: {tableName: orders, tableType: OFFLINE, segmentsConfig: {replication: "1"}, tenants: {},
           tableIndexConfig: {}, metadata: {}}
    text: farm.orders_OFFLINE
  - load: paris/farm.orders
    rows: [[1000]]
  - http: POST /logicalTables
    database: farm
    body: {tableName: world, physicalTableConfigMap: {orders_OFFLINE: {}},
           refOfflineTableName: orders_OFFLINE, brokerTenant: DefaultTenant}
  - query: SELECT SUM(amount) FROM farm.world
    within: 2s
    rows: [[1000]]

  - http: GET /databases
    json: [default, farm, lab, shop]
  - http: GET /tables
    database: farm
    json: {tables: [farm.orders]}
  - http: GET /logicalTables
    json: [world]
  - http: GET /segments/orders
    database: farm
    text: orders_0

  # A prefix needs no header, and may not contradict one.
  - http: GET /tables/farm.orders
  - http: DELETE /segments/farm.orders/orders_0
    database: shop
    status: 500
    text: does not match database name 'shop' from header

  # A logical table cannot reach into another database, in a remote cluster either.
  - http: POST /logicalTables
    body: {tableName: farm.leak, brokerTenant: DefaultTenant, refOfflineTableName: farm.orders_OFFLINE,
           physicalTableConfigMap: {farm.orders_OFFLINE: {}, lab.orders_OFFLINE: {multiCluster: true}}}
    status: 400
    text: should have the same database name
  - znode: paris/PROPERTYSTORE/LOGICAL/TABLE/farm.leak
    data:
      id: farm.leak
      simpleFields: {tableName: farm.leak, brokerTenant: DefaultTenant,
                     refOfflineTableName: lab.orders_OFFLINE}
      mapFields: {physicalTableConfigMap: {lab.orders_OFFLINE: '{"multiCluster":true}'}}
  - query: SELECT SUM(amount) FROM farm.leak
    within: 2s
    errors: [700]
    message: must be in its own database
