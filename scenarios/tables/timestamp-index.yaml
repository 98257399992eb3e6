# A timestamp index makes dateTrunc a TIMESTAMP in a single-stage query, and adds a column for each
# granularity. The values are a running Pinot 1.5.1's.
clusters:
  main:
    tables:
      visits:
        columns: {id: INT, ts: TIMESTAMP}
        table_config:
          tableName: visits
          tableType: OFFLINE
          segmentsConfig: {replication: "1"}
          tenants: {}
          tableIndexConfig: {}
          fieldConfigList: [{name: ts, timestampConfig: {granularities: [DAY, MONTH]}}]
        rows: [[1, "2024-01-02 03:04:05.12"], [2, "2024-03-10 02:30:00"], [3, "2024-01-02 03:04:05.121"]]

steps:
  - query: SELECT DATETRUNC('DAY', ts), COUNT(*) FROM visits GROUP BY 1 ORDER BY 1
    columns: ["datetrunc('DAY',ts)", count(*)]
    types: [TIMESTAMP, LONG]
    rows: [["2024-01-02 00:00:00.0", 2], ["2024-03-10 00:00:00.0", 1]]
  - query: SELECT $ts$DAY, $ts$MONTH FROM visits WHERE id = 2
    columns: [$ts$DAY, $ts$MONTH]
    rows: [["2024-03-10 00:00:00.0", "2024-03-01 00:00:00.0"]]
  - query: SELECT id FROM visits WHERE DATETRUNC('day', ts) = 1704153600000 ORDER BY id
    rows: [[1], [3]]
  - query: SELECT * FROM visits WHERE $ts$MONTH = '2024-03-01 00:00:00'
    columns: [id, ts]
    rows: [[2, "2024-03-10 02:30:00.0"]]
  # A granularity that is not indexed, a zone, and the multi-stage dialect all give a LONG.
  - query: SELECT DATETRUNC('HOUR', ts), DATETRUNC('DAY', ts, 'MILLISECONDS', 'UTC') FROM visits WHERE id = 1
    rows: [[1704164400000, 1704153600000]]
  - query: SET useMultistageEngine=true; SELECT DATETRUNC('DAY', ts) FROM visits WHERE id = 1
    rows: [[1704153600000]]
