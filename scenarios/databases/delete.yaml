# Deleting a database takes its tables and their schemas from one cluster, and nothing else.
include: teams.yaml

steps:
  - http: POST /schemas
    database: lab
    body: {schemaName: draft, dimensionFieldSpecs: [{name: id, dataType: INT}]}
  - http: DELETE /databases/lab?dryRun=true
    json: {dryRun: true, deletedTables: [lab.orders_OFFLINE, lab.world], failedTables: []}
  - http: DELETE /databases/lab?dryRun=yes
    status: 400
  - http: DELETE /databases/lab
    database: shop
    status: 400
  - query: SELECT SUM(amount) FROM lab.orders
    rows: [[100]]

  - http: DELETE /databases/lab
    json: {dryRun: false, deletedTables: [lab.orders_OFFLINE, lab.world]}
  - http: GET /databases
    json: [default, shop]
  - http: GET /schemas
    database: lab
    json: [lab.draft]
  - query: SELECT SUM(amount) FROM lab.orders
    within: 2s
    errors: [190]
  - query: SET enableMultiClusterRouting=true; SELECT SUM(amount) FROM shop.world
    rows: [[30]]
  - query: SELECT SUM(amount) FROM lab.orders
    at: tokyo/broker1
    rows: [[200]]
