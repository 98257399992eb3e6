# A call of cluster() on one half of a hybrid table counts against that half's quota alone.
clusters:
  east:
    tables:
      sales_OFFLINE:
        columns: {amount: LONG, ts: TIMESTAMP}
        rows: [[1, 2024-10-01 12:00:00]]
        table_config:
          tableName: sales
          tableType: OFFLINE
          segmentsConfig: {replication: "1", timeColumnName: ts}
          quota: {maxQueriesPerSecond: "1"}
          tenants: {}
          tableIndexConfig: {}
          metadata: {}
      sales_REALTIME:
        columns: {amount: LONG, ts: TIMESTAMP}
        time_column: ts
        rows: [[10, 2024-10-05 12:00:00]]

steps:
  - {query: SELECT SUM(amount) FROM sales_OFFLINE, rows: [[1]]}
  - {query: "SELECT SUM(amount) FROM cluster('default', sales_REALTIME)", rows: [[10]]}
  - {query: "SELECT SUM(amount) FROM cluster('default', sales_OFFLINE)", errors: [429]}
