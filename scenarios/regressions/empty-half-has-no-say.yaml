# An offline half with no segments is left out with its config, as in Pinot, so the broker's key decides
# whether the count is approximate.
version: 1
seed: 15221
clusters:
  east:
    config: {pinot.broker.use.approximate.function: true}
    tables:
      sales_east:
        columns: {region: STRING, ts: TIMESTAMP}
        table_config: {fieldConfigList: [{name: "ts", timestampConfig: {granularities: ["DAY"]}}], isDimTable: false, metadata: {}, query: {useApproximateFunction: false}, routing: {segmentPrunerTypes: ["time"]}, segmentsConfig: {replication: "1", timeColumnName: "ts"}, tableIndexConfig: {jsonIndexColumns: ["facts"], nullHandlingEnabled: true, segmentPartitionConfig: {columnPartitionMap: {amount: {functionName: Murmur, numPartitions: 3}}}}, tableName: sales_east_OFFLINE, tableType: OFFLINE, tenants: {broker: DefaultTenant, server: DefaultTenant}}
        time_column: ts
        rows: []
      sales_east_REALTIME:
        columns: {region: STRING, ts: TIMESTAMP}
        time_column: ts
        rows: []
steps:
  - wait: 5s
  - query: SELECT $segmentName, COUNT(DISTINCT region) FROM sales_east GROUP BY $segmentName LIMIT 100
    model: SELECT "$segmentName", COUNT(DISTINCT region) FROM sales_east GROUP BY 1 LIMIT 100
    options: {enableNullHandling: false}
    errors: any
    status: any
