# Members' columns may differ. They are widened where nothing is lost, and refused where it is.
clusters:
  paris:
    tables:
      orders_paris:
        columns: {amount: LONG, code: STRING, note: STRING}
        rows: [[5000000000, a, gift]]
  tokyo:
    tables:
      orders_tokyo:
        columns: {amount: INT, code: INT}
        rows: [[10, 7]]
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - http: POST /logicalTables
    body:
      tableName: orders
      physicalTableConfigMap:
        orders_paris_OFFLINE: {multiCluster: false}
        orders_tokyo_OFFLINE: {multiCluster: true}
      refOfflineTableName: orders_paris_OFFLINE
      brokerTenant: DefaultTenant
  - query: SELECT amount FROM orders ORDER BY amount
    within: 1s
    types: [LONG]
    rows: [[10], [5000000000]]
  - query: SELECT note FROM orders
    rows: none
    errors: [710]
    message: [tokyo, orders_tokyo, note]
  - query: SELECT code FROM orders
    rows: none
    errors: [700]
    message: [tokyo, orders_tokyo, code]
