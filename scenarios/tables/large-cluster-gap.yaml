# The realtime rows of a member with another name begin after the time boundary, so the boundary moves
# up to keep the last offline day. A large cluster must read the realtime segments' times for that too.
config: {cuvee.broker.small.cluster.segments: 0}
clusters:
  east:
    tables:
      archive:
        columns: {ts: TIMESTAMP}
        time_column: ts
        rows: [[2024-01-01], [2024-01-03]]
      stream_REALTIME:
        columns: {ts: TIMESTAMP}
        rows: [[2024-01-06]]
        table_config:
          tableName: stream
          tableType: REALTIME
          segmentsConfig: {replication: "1", timeColumnName: ts}
          tenants: {}
          tableIndexConfig: {}
logical_tables:
  sales: [archive, stream]
steps:
  - query: SELECT COUNT(*) FROM sales
    rows: [[3]]
