# The broker in paris is in UTC, the one in tokyo is in Tokyo's zone, and the servers that hold the
# rows are in Los Angeles. Text means what it means to the broker that is asked.
clusters:
  paris: {}
  tokyo:
    config: {user.timezone: Asia/Tokyo}
  california:
    config: {user.timezone: America/Los_Angeles}
    tables:
      visits_OFFLINE:
        columns: &columns {id: INT, at: TIMESTAMP, said: STRING}
        time_column: at
        segments: 3
        rows:
          - [1, "2024-01-01 02:00:00", "2024-01-01 02:00:00"]
          - [2, "2024-01-01 06:00:00.12", "2024-01-01T06:00:00.12Z"]
          - [3, "2024-01-02 02:00:00", "2024-3-10 2:30:00"]
      visits_REALTIME:
        columns: *columns
        time_column: at
        rows:
          - [102, "2024-01-01 06:00:00.12", "2024-01-01T06:00:00.12Z"]
          - [103, "2024-01-02 02:00:00", "2024-11-03 01:30:00"]
logical_tables:
  all_visits: [visits]
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  # The boundary is the first row's time. Read in Los Angeles, its text would be eight hours later.
  - query: SELECT id FROM all_visits ORDER BY id
    rows: [[1], [102], [103]]
  - query: SELECT id FROM all_visits WHERE at = '2024-01-01 02:00:00'
    rows: [[1]]
  - query: SELECT id FROM all_visits WHERE at IN ('2024-01-01 02:00:00', '2024-01-02 02:00:00') ORDER BY id
    rows: [[1], [103]]
  - query: SELECT COUNT(*) FILTER (WHERE at BETWEEN '2024-01-01' AND '2024-01-01 03:00:00') FROM all_visits
    rows: [[1]]
  - query: &texts SELECT id, at, CAST(at AS STRING) FROM all_visits ORDER BY id LIMIT 2
    rows: &in_utc
      - [1, "2024-01-01 02:00:00.0", "2024-01-01 02:00:00.0"]
      - [102, "2024-01-01 06:00:00.12", "2024-01-01 06:00:00.12"]
  - query: *texts
    options: {useMultistageEngine: true}
    rows: *in_utc
  - query: &same SELECT id FROM all_visits WHERE CAST(said AS TIMESTAMP) = at ORDER BY id
    rows: [[1], [102]]
  - query: SELECT id FROM all_visits WHERE said = at ORDER BY id
    rows: [[1], [102]]
  - query: SELECT CASE WHEN id = 1 THEN '2024-05-05 05:00:00' ELSE at END FROM all_visits WHERE id = 1
    rows: [["2024-05-05 05:00:00.0"]]

  - query: *texts
    at: tokyo/broker1
    rows: &in_tokyo
      - [1, "2024-01-01 11:00:00.0", "2024-01-01 11:00:00.0"]
      - [102, "2024-01-01 15:00:00.12", "2024-01-01 15:00:00.12"]
  - query: *texts
    at: tokyo/broker1
    options: {useMultistageEngine: true}
    rows: *in_tokyo
  - query: &eleven SELECT id FROM all_visits WHERE at = '2024-01-01 11:00:00'
    at: tokyo/broker1
    rows: [[1]]
  - query: *eleven
    at: tokyo/broker1
    options: {useMultistageEngine: true}
    rows: [[1]]
  - query: SELECT id FROM all_visits WHERE at = TIMESTAMP '2024-01-01 11:00:00'
    at: tokyo/broker1
    rows: [[1]]
  - query: SELECT at FROM all_visits GROUP BY at HAVING at < '2024-01-01 12:00:00' AND COUNT(*) > 0
    at: tokyo/broker1
    rows: [["2024-01-01 11:00:00.0"]]
  # Only text with an offset is the same instant in Tokyo.
  - query: *same
    at: tokyo/broker1
    rows: [[102]]
  # The broker compares these itself, after the join.
  - query: SELECT a.id, b.id FROM all_visits a JOIN all_visits b ON CAST(a.said AS TIMESTAMP) = b.at
    at: tokyo/broker1
    options: {useMultistageEngine: true}
    rows: [[102, 102]]

  # In Los Angeles the clocks skip the first time and show the second twice. Java reads them as
  # 10:30 and 09:30 UTC.
  - query: SELECT CAST(CAST(said AS TIMESTAMP) AS LONG), CAST(CAST('2024-3-10 2:30:00' AS TIMESTAMP) AS LONG) FROM visits_OFFLINE WHERE id = 3
    at: california/broker1
    options: {enableMultiClusterRouting: false}
    rows: [[1710066600000, 1710066600000]]
  - query: SELECT CAST(CAST(said AS TIMESTAMP) AS LONG), CAST(CAST('2024-11-03 01:30:00' AS TIMESTAMP) AS LONG) FROM all_visits WHERE id = 103
    at: california/broker1
    rows: [[1730626200000, 1730626200000]]
  - http: GET /debug/timeBoundary/visits
    at: california/broker1
    json: {timeColumn: at, timeValue: "2023-12-31 18:00:00.0"}
