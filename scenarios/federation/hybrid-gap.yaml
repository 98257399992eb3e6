# Among members of different names, a time boundary keeps the offline rows that are older than every
# realtime row. An offline row is worth 1, and a realtime row 100.
clusters:
  paris:
    tables:
      old: {columns: &c {day: INT, weight: LONG}, time_column: day, rows: [[20000, 1], [20001, 1]]}
  tokyo:
    tables:
      recent: {columns: *c, time_column: day, rows: [[20000, 1], [20005, 1], [20030, 1]]}
  lima:
    tables:
      live_REALTIME: {columns: *c, time_column: day, rows: [[20030, 100], [20031, 100]]}
logical_tables:
  apart: [old, live]
  overlapping: [old, recent, live]
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  # The last offline day is in no stream.
  - query: SELECT SUM(weight) FROM apart
    rows: [[202]]
  # Only day 20030 is held twice, and the stream answers for it.
  - query: SELECT SUM(weight) FROM overlapping
    rows: [[204]]
  - query: SET useMultistageEngine=true; SELECT SUM(weight) FROM overlapping
    rows: [[204]]
