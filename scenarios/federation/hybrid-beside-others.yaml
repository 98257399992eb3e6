# A time boundary cuts only the members whose rows another member also holds. An offline row is
# worth 1, and a realtime row 100.
clusters:
  paris:
    tables:
      clicks_OFFLINE: {columns: &c {day: INT, weight: LONG}, time_column: day, rows: [[20001, 1], [20002, 1]]}
      clicks_REALTIME: {columns: *c, time_column: day, rows: [[20002, 100], [20003, 100]]}
      fresh_OFFLINE: {columns: *c, time_column: day}
      fresh_REALTIME: {columns: *c, time_column: day, rows: [[20001, 100]]}
  tokyo:
    tables:
      clicks_OFFLINE: {columns: *c, time_column: day, rows: [[20001, 1], [20020, 1]]}
      archive: {columns: *c, time_column: day, rows: [[19000, 1], [19001, 1]]}
      ahead: {columns: *c, time_column: day, rows: [[20005, 1], [20030, 1]]}
      live_REALTIME: {columns: *c, time_column: day, rows: [[19990, 100], [20003, 100]]}
      late_OFFLINE: {columns: *c, time_column: day, rows: [[20005, 1], [20030, 1]]}
      late_REALTIME: {columns: *c, time_column: day, rows: [[20030, 100]]}
logical_tables:
  everywhere: [clicks]
  with_ahead: [clicks, ahead]
  with_archive: [clicks, archive]
  with_live: [clicks, live]
  with_late: [clicks, late]
  unpushed: [fresh, ahead]
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  # Paris gives one offline row and two realtime rows. Tokyo has no realtime half, and gives both.
  - query: SELECT SUM(weight) FROM everywhere
    rows: [[203]]
  - query: SELECT SUM(weight) FROM with_ahead
    rows: [[205]]
  # The archive's early end does not pull paris's boundary back.
  - query: SELECT SUM(weight) FROM with_archive
    rows: [[205]]
  # No offline member holds the early row of this stream.
  - query: SELECT SUM(weight) FROM with_live
    rows: [[403]]
  # This realtime half does not reach back to paris's boundary, so its table keeps its own.
  - query: SELECT SUM(weight) FROM with_late
    rows: [[304]]
  - query: SELECT SUM(weight) FROM unpushed
    rows: [[102]]
