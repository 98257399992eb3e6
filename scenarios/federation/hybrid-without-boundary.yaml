# The table that should set the boundary is empty. Offline rows cannot then be told from their
# realtime twins, so they are left out, and the answer says so.
clusters:
  paris:
    tables:
      archive_OFFLINE: {columns: {day: INT}, time_column: day, rows: [[19000]]}
      clicks_OFFLINE: {columns: {day: INT}, time_column: day}
      clicks_REALTIME: {columns: {day: INT}, time_column: day, rows: [[20001], [20002]]}

steps:
  - http: POST /logicalTables
    body:
      tableName: history
      physicalTableConfigMap: {archive_OFFLINE: {}, clicks_OFFLINE: {}, clicks_REALTIME: {}}
      refOfflineTableName: clicks_OFFLINE
      refRealtimeTableName: clicks_REALTIME
      timeBoundaryConfig: {boundaryStrategy: min, parameters: {includedTables: [clicks_OFFLINE]}}
      brokerTenant: DefaultTenant
  - query: SELECT COUNT(*) FROM history
    within: 1s
    rows: [[2]]
    errors: [305]
    message: [archive_OFFLINE, no time boundary]
  # With no offline rows there is nothing to lose.
  - query: SELECT COUNT(*) FROM clicks
    rows: [[2]]

  - load: paris/clicks_OFFLINE
    rows: [[20001], [20002]]
  - query: SELECT COUNT(*) FROM history
    rows: [[3]]
