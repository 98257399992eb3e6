# A broker serves the tables of its own tenant only.
clusters:
  paris:
    tables:
      stock: {columns: {amount: LONG}, rows: [[1]]}

steps:
  - znode: paris/PROPERTYSTORE/LOGICAL/TABLE/audited
    data:
      id: audited
      simpleFields: {tableName: audited, brokerTenant: Audit, refOfflineTableName: stock_OFFLINE}
      mapFields: {physicalTableConfigMap: {stock_OFFLINE: '{"multiCluster":false}'}}
      listFields: {}
  - query: SELECT SUM(amount) FROM audited
    within: 1s
    rows: none
    errors: [410]
    message: broker tenant 'Audit'
  - query: SELECT SUM(amount) FROM stock
    rows: [[1]]
