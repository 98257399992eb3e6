# Teams with tables of the same name manage them apart, by the Database header alone.
include: teams.yaml

steps:
  - http: GET /tables/orders
    json: {OFFLINE: {tableName: orders_OFFLINE}}
  - http: GET /tables/orders
    database: shop
    json: {OFFLINE: {tableName: shop.orders_OFFLINE}}
  - http: GET /schemas/orders
    database: lab
    json: {schemaName: lab.orders}

  # In a database that has no such table, each call fails.
  - {http: GET /tables/orders, database: farm, status: 404}
  - {http: GET /schemas/orders, database: farm, status: 404}
  - {http: GET /tables/orders/schema, database: farm, status: 404}

  # No query reads two databases.
  - query: SET useMultistageEngine=true; SELECT * FROM shop.orders a JOIN lab.orders b ON a.amount < b.amount
    database: shop
    rows: none
    errors: [190]
    message: a multi-stage query reads one database

  - http: PUT /schemas/orders
    database: shop
    body:
      schemaName: orders
      dimensionFieldSpecs: [{name: amount, dataType: LONG}, {name: note, dataType: STRING}]
  - {query: SELECT * FROM orders, database: shop, within: 2s, columns: [amount, note]}
  - {query: SELECT * FROM orders, database: lab, columns: [amount]}

  - http: PUT /tables/orders
    database: shop
    body: {tableName: orders, tableType: OFFLINE, segmentsConfig: {replication: "1"}, tenants: {},
           tableIndexConfig: {}, metadata: {customConfigs: {owner: shop}}}
  - {http: GET /tables/orders, database: shop, json: {OFFLINE: {metadata: {customConfigs: {owner: shop}}}}}

  - http: DELETE /logicalTables/world
    database: lab
  - http: DELETE /tables/orders
    database: lab
  - {query: SELECT SUM(amount) FROM orders, database: lab, within: 2s, errors: [190]}
  - {query: SELECT SUM(amount) FROM orders, database: shop, rows: [[10]]}
  - {query: SELECT SUM(amount) FROM default.orders, rows: [[1]]}
