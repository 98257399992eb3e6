# A null is one value in a logical table, and its times are in one format, whatever its members hold.
clusters:
  paris:
    tables:
      wide:
        columns: {id: INT, n: LONG, rank: INT, level: INT, t: LONG}
        time_column: t
        rows: [[1, null, null, null, 1728000000000]]
  tokyo:
    tables:
      narrow:
        columns: {id: INT, n: INT, t: INT}
        time_column: t
        rows: [[2, null, 20000], [3, 7, 20000]]
      flagged:
        schema:
          enableColumnBasedNullHandling: true
          dimensionFieldSpecs:
            - {name: id, dataType: INT}
            - {name: rank, dataType: INT, defaultNullValue: 0}
            - {name: level, dataType: INT, defaultNullValue: 0, notNull: true}
        rows: [{id: 4, level: 0}, {id: 5, rank: 0, level: 0}]
      blind:
        schema:
          dimensionFieldSpecs:
            - {name: id, dataType: INT}
            - {name: rank, dataType: INT, defaultNullValue: 0}
        rows: [{id: 6}]
logical_tables:
  widened: [wide, narrow]
  ranked: [wide, flagged]
  unsure: [wide, blind]
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - query: &groups SELECT n, COUNT(*) FROM widened GROUP BY n ORDER BY n
    rows: [[-9223372036854775808, 2], [7, 1]]
  - query: *groups
    options: {useMultistageEngine: true}
    rows: [[-9223372036854775808, 2], [7, 1]]
  - query: SELECT id FROM widened WHERE n < -3000000000 ORDER BY id
    rows: [[1], [2]]
  - query: SELECT id FROM widened WHERE n = -2147483648
    rows: []
  - query: SELECT id FROM widened WHERE n = 7
    rows: [[3]]

  # One member counts days and the other milliseconds. Only queries that use the column are refused.
  - query: SELECT COUNT(*) FROM widened WHERE t >= 1727000000000
    errors: [700]
    message: [tokyo, narrow, "1:DAYS:EPOCH", "1:MILLISECONDS:EPOCH"]

  # A member that stores its nulls can tell them from its zeros.
  - query: SELECT id, rank, level FROM ranked ORDER BY id
    rows: [[1, -2147483648, -2147483648], [4, -2147483648, 0], [5, 0, 0]]
  - query: SELECT id FROM ranked WHERE rank = 0
    rows: [[5]]
  - query: SELECT rank FROM unsure
    errors: [700]
    message: [tokyo, blind, defaultNullValue]
  - query: SELECT id FROM unsure ORDER BY id
    rows: [[1], [6]]
