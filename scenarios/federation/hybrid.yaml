# Offline and realtime tables overlap, and a time boundary counts each row once. Here an offline
# row is worth 1 and its realtime twin 100. The boundary is a day before the newest offline row.
clusters:
  paris:
    tables:
      clicks_OFFLINE:
        columns: {day: INT, weight: LONG}
        time_column: day
        rows: [[20001, 1], [20002, 1], [20003, 1]]
      clicks_REALTIME:
        columns: {day: INT, weight: LONG}
        time_column: day
        rows: [[20001, 100], [20002, 100], [20003, 100], [20004, 100]]
  tokyo:
    tables:
      clicks_OFFLINE:
        columns: {day: INT, weight: LONG}
        time_column: day
        rows: [[20001, 1], [20002, 1]]
      clicks_REALTIME:
        columns: {day: INT, weight: LONG}
        time_column: day
        rows: [[20002, 100], [20003, 100]]
logical_tables:
  all_clicks: [clicks_OFFLINE, clicks_REALTIME]

steps:
  - http: GET /debug/timeBoundary/clicks
    at: paris/broker1
    json: {timeColumn: day, timeValue: "20002"}
  - query: SELECT COUNT(*), SUM(weight) FROM clicks
    rows: [[4, 202]]
  # A name with a type reads that half whole.
  - query: SELECT COUNT(*) FROM clicks_OFFLINE
    rows: [[3]]

  # Across clusters the earliest boundary holds for all: tokyo's, 20001.
  - query: SET enableMultiClusterRouting=true; SELECT COUNT(*), SUM(weight) FROM all_clicks
    rows: [[7, 502]]
  - load: tokyo/clicks_OFFLINE
    rows: [[20003, 1]]
  - query: SET enableMultiClusterRouting=true; SELECT COUNT(*), SUM(weight) FROM all_clicks
    rows: [[7, 304]]
