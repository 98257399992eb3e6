# Pinot looks for new remote tables every ten seconds, and says nothing of a member until then.
include: two-regions.yaml
logical_tables:
  planned: [sales_east, later]

steps:
  - http: POST /schemas
    at: west/controller
    body: {schemaName: later, dimensionFieldSpecs: [{name: amount, dataType: LONG}]}
  - http: POST /tables
    at: west/controller
    body: {tableName: later, tableType: OFFLINE, segmentsConfig: {replication: "1"}, tenants: {}, tableIndexConfig: {}, metadata: {}}
  - {load: west/later, rows: [[10]]}
  - {query: SELECT SUM(amount) FROM planned, rows: [[1]]}
  - {query: SELECT SUM(amount) FROM planned, rows: [[11]], within: 10s}
