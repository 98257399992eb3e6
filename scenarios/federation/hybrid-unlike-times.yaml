# One time boundary cuts every member, so members that count time differently are refused.
clusters:
  paris:
    tables:
      old: {columns: {day: INT}, time_column: day, rows: [[19000], [19001]]}
  tokyo:
    tables:
      new_REALTIME: {columns: {day: LONG}, time_column: day, rows: [[1641772800000]]}
logical_tables:
  events: [old, new]

steps:
  - query: SET enableMultiClusterRouting=true; SELECT COUNT(*) FROM events
    rows: none
    errors: [700]
    message: not the format of the time boundary
