# Pinot's REST API works in a step. Here it makes a table, which later steps can load.
include: ../two-coasts.yaml

steps:
  - http: POST /schemas
    body:
      schemaName: visits
      dimensionFieldSpecs: [{name: page, dataType: STRING}]
  - http: POST /tables
    body:
      tableName: visits
      tableType: OFFLINE
      segmentsConfig: {replication: "1"}
      tenants: {}
      tableIndexConfig: {}
      metadata: {}
  - http: GET /schemas/visits
    json: {schemaName: visits, dimensionFieldSpecs: [{name: page}]}
  - load: east/visits
    rows: [[007], [NO]]
  - query: SELECT page FROM visits
    options: {enableMultiClusterRouting: false}
    within: 2s
    rows: [[007], [NO]]

  - http: POST /ingestFromFile?tableNameWithType=sales_west_OFFLINE&batchConfigMapStr={"inputFormat":"csv"}
    at: west/controller
    file: oregon.csv
    text: Successfully ingested
  - query: SELECT SUM(revenue) FROM sales
    within: 2s
    rows: [[764330]]

  - http: GET /schemas/nothing
    status: 404
