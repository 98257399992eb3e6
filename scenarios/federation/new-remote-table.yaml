# A remote table is seen as soon as it is made. The logical table needs no schema of its own,
# and may take its columns from a table in another cluster.
include: regions.yaml
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - http: POST /logicalTables
    body:
      tableName: Returns
      physicalTableConfigMap: {returns_lima_OFFLINE: {multiCluster: true}}
      refOfflineTableName: returns_lima_OFFLINE
      brokerTenant: DefaultTenant
  - query: SELECT COUNT(*) FROM returns
    within: 1s
    errors: [190]
    message: returns_lima_OFFLINE

  - http: POST /schemas
    at: lima/controller
    body: {schemaName: returns_lima, dimensionFieldSpecs: [{name: reason, dataType: STRING}]}
  - http: POST /tables
    at: lima/controller
    body: {tableName: returns_lima, tableType: OFFLINE, segmentsConfig: {replication: "1"}, tenants: {}, tableIndexConfig: {}, metadata: {}}
  - query: SELECT * FROM returns
    within: 1s
    columns: [reason]
    rows: []

  - load: lima/orders_lima
    rows: [[lime, 200]]
  - query: SELECT SUM(amount) FROM orders
    rows: [[333]]

  # So is its deletion.
  - http: DELETE /tables/returns_lima
    at: lima/controller
  - query: SELECT * FROM returns
    within: 1s
    errors: [190]
