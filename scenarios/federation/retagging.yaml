# A broker serves what the controller gives it, whatever tags its own config began with.
clusters:
  paris:
    brokers: 2
    tables:
      stock: {columns: {amount: LONG}, rows: [[1]]}
logical_tables:
  all_stock: [stock]

steps:
  # Tags alone move no table. Clients are still sent here for the old tenant's, so it serves them.
  - http: PUT /instances/${paris/broker2.id}/updateTags?tags=Gold_BROKER
  - {http: POST /schemas, body: {schemaName: vault, dimensionFieldSpecs: [{name: amount, dataType: LONG}]}}
  - http: POST /tables
    body: {tableName: vault, tableType: OFFLINE, segmentsConfig: {replication: "1"},
           tenants: {broker: Gold}, tableIndexConfig: {}}
  - {load: paris/vault, rows: [[20]]}
  - http: POST /logicalTables
    body: {tableName: all_vaults, brokerTenant: Gold, physicalTableConfigMap: {vault_OFFLINE: {}},
           refOfflineTableName: vault_OFFLINE}
  - {query: SELECT SUM(amount) FROM all_vaults, at: paris/broker2, within: 1s, rows: [[20]]}
  - {query: SELECT SUM(amount) FROM vault, at: paris/broker2, rows: [[20]]}
  - {query: SELECT SUM(amount) FROM vault, at: paris/broker1, errors: [410]}
  - {query: SELECT SUM(amount) FROM stock, at: paris/broker2, rows: [[1]]}

  # A restart keeps both the controller's tags and its tables.
  - fault: restart paris/broker2
  - {query: SELECT SUM(amount) FROM vault, at: paris/broker2, within: 5s, rows: [[20]]}
  - {query: SELECT SUM(amount) FROM stock, at: paris/broker2, rows: [[1]]}
  - {http: "GET /instances/${paris/broker2.id}", json: {tags: [Gold_BROKER]}}

  # It loses the old tenant's tables one by one, or all at once.
  - http: POST /tables/stock_OFFLINE/rebuildBrokerResourceFromHelixTags
  - {query: SELECT SUM(amount) FROM stock, at: paris/broker2, within: 1s, errors: [410]}
  - {query: SELECT SUM(amount) FROM all_stock, at: paris/broker2, rows: [[1]]}
  - http: POST /instances/${paris/broker2.id}/updateBrokerResource
  - {query: SELECT SUM(amount) FROM all_stock, at: paris/broker2, within: 1s, errors: [410]}
  - {query: SELECT SUM(amount) FROM all_vaults, at: paris/broker2, rows: [[20]]}

  # A new table of the old tenant does not draw it back.
  - {http: POST /schemas, body: {schemaName: later, dimensionFieldSpecs: [{name: amount, dataType: LONG}]}}
  - http: POST /tables
    body: {tableName: later, tableType: OFFLINE, segmentsConfig: {replication: "1"}, tenants: {},
           tableIndexConfig: {}}
  - wait: 1s
  - {query: SELECT COUNT(*) FROM later, at: paris/broker2, errors: [410]}
  - {query: SELECT SUM(amount) FROM stock, at: paris/broker2, errors: [410]}

  # Without tags it serves nothing, and a new session does not bring the old ones back.
  - http: PUT /instances/${paris/broker2.id}/updateTags?tags=&updateBrokerResource=true
    text: "tables removed: [all_vaults, vault_OFFLINE]"
  - fault: expire paris/broker2 paris
  - wait: 5s
  - {query: SELECT SUM(amount) FROM vault, at: paris/broker2, errors: [410]}
  - {http: "GET /instances/${paris/broker2.id}", json: {tags: []}}

  - http: PUT /instances/${paris/broker2.id}/updateTags?tags=DefaultTenant_BROKER,Gold_BROKER&updateBrokerResource=true
    text: "tables added: [later_OFFLINE, stock_OFFLINE, vault_OFFLINE]"
  - {query: SELECT SUM(amount) FROM vault, at: paris/controller, within: 1s, rows: [[20]]}
  - {query: SELECT SUM(amount) FROM stock, at: paris/broker2, rows: [[1]]}
