# Losing the newest offline segment pulls the time boundary back, which then prunes that segment and
# the one before it. The realtime half no longer has those days, so the answer must be flagged.
clusters:
  east:
    tables:
      stock: {columns: {day: INT}, time_column: day, segments: 2, rows: [[20001], [20002]]}
      stock_REALTIME: {columns: {day: INT}, time_column: day, rows: [[20003]]}

steps:
  - {query: SELECT day FROM stock, rows: [[20001], [20003]]}
  - fault: offline east/stock_OFFLINE stock_1
  - {query: SELECT day FROM stock, errors: [305], within: 2s}
  - {query: SELECT day FROM stock WHERE day = 20001, errors: [305]}
  - {query: "SELECT day FROM cluster(default, stock)", rows: none, errors: [305]}
