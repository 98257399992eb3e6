# An upload that would pass a storage quota is refused, and stores nothing.
include: teams.yaml

steps:
  - http: POST /databases/lab/quotas?storage=1B
    database: lab
  - http: POST /databases/lab/quotas?maxQueriesPerSecond=50
    database: lab
  - http: GET /databases/lab/quotas
    database: lab
    json: {storage: 1B, maxQueriesPerSecond: "50.0"}
  - load: paris/lab.orders
    rows: [[400]]
    status: 403
  - http: POST /ingestFromFile?tableNameWithType=lab.orders_OFFLINE&batchConfigMapStr={"inputFormat":"csv"}
    body: "amount\n400\n"
    status: 403
    text: the storage quota of database lab, which is 1B
  - http: GET /segments/lab.orders
    json: [{OFFLINE: [orders_0]}]
  - load: paris/shop.orders
    rows: [[40]]
  - load: tokyo/lab.orders
    rows: [[400]]

  - http: POST /databases/lab/quotas?storage=10M
    database: lab
  - load: paris/lab.orders
    rows: [[400]]
  - query: SELECT SUM(amount) FROM lab.orders
    rows: [[500]]

  - http: PUT /tables/lab.orders
    body: {tableName: lab.orders, tableType: OFFLINE, segmentsConfig: {replication: "1"}, tenants: {},
           tableIndexConfig: {}, metadata: {}, quota: {storage: 1B}}
  - load: paris/lab.orders
    rows: [[800]]
    status: 403

  - http: POST /databases/lab/quotas?storage=plenty
    database: lab
    status: 500
    text: "Invalid 'storage': plenty"
  - http: POST /databases/lab/quotas?storge=1M
    database: lab
    status: 400
