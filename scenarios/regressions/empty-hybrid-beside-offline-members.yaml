# The one hybrid member has no rows, and so no time boundary. An offline member that
# `includedTables` does not name is then left out for good, which is no failure to recover.
clusters:
  east:
    tables:
      both: {columns: &c {day: INT}, time_column: day, rows: []}
      both_REALTIME: {columns: *c, time_column: day, rows: []}
      named: {columns: *c, time_column: day, rows: [[20000]]}
      unnamed: {columns: *c, time_column: day, rows: [[20001]]}
logical_tables:
  sales: [both, named, unnamed]
steps:
  - http: PUT /logicalTables/sales
    body: |
      {"tableName": "sales", "brokerTenant": "DefaultTenant",
       "physicalTableConfigMap":
         {"both_OFFLINE": {}, "both_REALTIME": {}, "named_OFFLINE": {}, "unnamed_OFFLINE": {}},
       "refOfflineTableName": "both_OFFLINE", "refRealtimeTableName": "both_REALTIME",
       "timeBoundaryConfig": {"boundaryStrategy": "min",
                              "parameters": {"includedTables": ["both_OFFLINE", "named_OFFLINE"]}}}
  - query: SELECT day FROM sales
    rows: [[20000]]
    errors: [305]
    within: 1s
