# The fake controller needs the keys that Pinot's needs, and no others.
clusters:
  main: {}

steps:
  - http: POST /schemas
    body:
      schemaName: visits
      dateTimeFieldSpecs: [{name: day, dataType: INT, format: "1:DAYS:EPOCH"}]
    status: 400
    text: field 'day' needs a 'granularity'
  - {http: POST /schemas, body: {schemaName: visits, dimensionFieldSpecs: [{name: page, dataType: STRING}]}}

  - http: POST /tables
    body: {tableName: visits, tableType: OFFLINE, segmentsConfig: {}, tenants: {}, tableIndexConfig: {}}
    status: 400
    text: segmentsConfig.replication
  - http: POST /tables
    body: {tableName: visits, tableType: OFFLINE, segmentsConfig: {replication: "1"}, tenants: {},
           tableIndexConfig: {}, fieldConfigList: [{encodingType: RAW}]}
    status: 400
    text: fieldConfigList.0.name
  - http: POST /tables
    body: {tableName: visits, tableType: OFFLINE, segmentsConfig: {replication: "1"}, tenants: {},
           tableIndexConfig: {}}
  - {load: main/visits, rows: [[home]]}
  - {query: SELECT page FROM visits, rows: [[home]]}
