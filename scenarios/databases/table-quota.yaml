# A physical and a logical table each have a query rate of their own.
clusters:
  main:
    tables:
      orders:
        columns: {amount: LONG}
        rows: [[1]]
        table_config: {tableName: orders, tableType: OFFLINE, segmentsConfig: {replication: "1"},
                       tenants: {}, tableIndexConfig: {}, metadata: {},
                       quota: {maxQueriesPerSecond: "0.1"}}
logical_tables:
  world: [orders]

steps:
  - query: SELECT SUM(amount) FROM orders
    rows: [[1]]
  - query: SELECT SUM(amount) FROM orders_OFFLINE
    errors: [429]
    message: "exceeds query quota for table: orders"
  - query: SELECT SUM(amount) FROM world
    rows: [[1]]

  - http: PUT /logicalTables/world
    body: {tableName: world, physicalTableConfigMap: {orders_OFFLINE: {}},
           refOfflineTableName: orders_OFFLINE, brokerTenant: DefaultTenant,
           quota: {maxQueriesPerSecond: "0.01"}}
  - wait: 1s
  - query: SELECT SUM(amount) FROM world
    rows: [[1]]
  - query: SELECT SUM(amount) FROM world
    errors: [429]
    message: "exceeds query quota for table: world"
