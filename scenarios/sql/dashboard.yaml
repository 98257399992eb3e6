# What a dashboard asks, over two clusters. now() counts from `start_time`.
start_time: 2024-03-02T12:00:00Z
defaults:
  options: {enableMultiClusterRouting: true}
clusters:
  east:
    tables:
      calls_east:
        columns: {at: TIMESTAMP, caller: STRING, status: INT, millis: INT}
        rows:
          - ["2024-03-01 09:00:00", ann, 200, 10]
          - ["2024-03-02 11:31:00", bob, 500, 900]
  west:
    tables:
      calls_west:
        columns: {at: TIMESTAMP, caller: STRING, status: INT, millis: INT}
        rows:
          - ["2024-03-02 11:34:00", bob, 200, 30]
          - ["2024-03-02 11:58:00", cy, 200, 20]
logical_tables:
  calls: [calls_east, calls_west]

steps:
  - query: >
      SELECT toDateTime(DATE_TRUNC('day', "at"), 'yyyy-MM-dd') AS d, COUNT(*),
             COUNT(*) FILTER (WHERE status >= 500), distinctCountHLL(caller), percentile(millis, 50)
      FROM calls GROUP BY d ORDER BY d
    rows: [[2024-03-01, 1, 0, 1, 10], [2024-03-02, 3, 1, 2, 30]]
  - query: >
      SELECT toDateTime(ROUND("at", 300000), 'HH:mm') AS t,
             SUM(CASE WHEN millis > 100 THEN 1 ELSE 0 END)
      FROM calls WHERE "at" > ago('PT1H') GROUP BY t ORDER BY t
    rows: [["11:30", 1], ["11:55", 0]]

  - fault: skew east 40m
  - query: SELECT caller FROM calls WHERE "at" > ago('PT1H')
    rows: [[cy]]

  # No server sees a function that the broker does not know.
  - query: SELECT distinctCountThetaSketch(caller) FROM calls
    errors: [700]
    message: "Unsupported function: distinctcountthetasketch"
    response: {numServersQueried: 0}
