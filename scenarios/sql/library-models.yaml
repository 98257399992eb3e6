# Where SQLite lacks a function, a model calls the library's own over all the rows in one place.
# The answer must then be the same, however the rows lie and wherever the query computes it.
clusters:
  east:
    servers: 3
    tables:
      visits:
        columns: {page: STRING, visitor: LONG, millis: INT}
        segments: 3
        rows: [[home, 1, 10], [home, 2, 20], [shop, 2, 30], [home, 3, 40], [shop, 4, 50], [home, 1, 60]]

steps:
  - query: SELECT upper(page), distinctCountHLL(visitor, 10) FROM visits GROUP BY 1
    model: |
      SELECT on_server('upper(STRING)', page),
             on_server('distinctCountHLL(LONG, literal INT)', collect(visitor), 10)
      FROM visits GROUP BY 1 LIMIT 10
    rows: [[HOME, 3], [SHOP, 2]]

  # Above a LIMIT, the broker computes the sketch itself.
  - query: SELECT distinctCountHLL(visitor) FROM (SELECT visitor FROM visits LIMIT 100)
    options: {useMultistageEngine: true}
    model: SELECT in_broker('distinctCountHLL(LONG)', collect(visitor)) FROM visits
    rows: [[4]]

  # A digest is held to the exact values around its rank.
  - query: SELECT percentileTDigest(millis, 50), percentileEst(millis, 90) FROM visits
    model: |
      SELECT near_percentile(collect(millis), 50, 5), near_percentile(collect(millis), 90, 5)
      FROM visits
