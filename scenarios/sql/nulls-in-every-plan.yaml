# Tests for null, and aggregates over nulls, answer alike on a server and in the broker. Nothing is
# pushed past a LIMIT, so the broker computes what stands above one.
clusters:
  main:
    tables:
      readings:
        schema: {dimensionFieldSpecs: [{name: id, dataType: INT}, {name: level, dataType: INT, defaultNullValue: -1}]}
        table_config: {tableIndexConfig: {nullHandlingEnabled: true}}
        rows: [[1, 4], [2, null], [3, 8], [4, -1]]
      tagged:
        schema: {dimensionFieldSpecs: [{name: id, dataType: INT}, {name: tags, dataType: INT, singleValueField: false}]}
        table_config: {tableIndexConfig: {nullHandlingEnabled: true}}
        rows: [[1, [5, 6]], [2, null]]
      declared:
        schema:
          enableColumnBasedNullHandling: true
          dimensionFieldSpecs: [{name: id, dataType: INT}, {name: level, dataType: INT, defaultNullValue: -1}]
        rows: [[1, 4], [2, null]]
defaults: {options: {useMultistageEngine: true}}
steps:
  - {query: SELECT id FROM readings WHERE level IS NULL, rows: [[2]]}
  - {query: "SELECT id, level FROM (SELECT * FROM readings ORDER BY id LIMIT 9) WHERE level IS NULL", rows: [[2, -1]]}
  - {query: "SELECT id FROM (SELECT id, level + 1 AS next FROM readings ORDER BY id LIMIT 9) WHERE next IS NULL", rows: [[2]]}
  - {query: SELECT level IS NOT NULL FROM readings ORDER BY id, rows: [[true], [false], [true], [true]]}
  - {query: SELECT COUNT(*) FILTER (WHERE level IS NULL) FROM readings, rows: [[1]]}
  - query: SELECT a.id FROM readings a LEFT JOIN readings b ON b.id = a.id + 1 WHERE b.level IS NULL ORDER BY 1
    rows: [[1], [4]]
  - query: SELECT id FROM (SELECT id, level FROM readings UNION ALL SELECT 9, 9 ORDER BY id LIMIT 9) WHERE level IS NULL
    rows: [[2]]
  - query: SELECT id, (SELECT COUNT(*) FROM readings b WHERE b.id < a.id AND a.level IS NULL) FROM readings a ORDER BY 1
    rows: [[1, 0], [2, 1], [3, 0], [4, 0]]
  - {query: SELECT id FROM tagged WHERE ARRAY_TO_MV(tags) IS NULL, rows: [[2]]}
  - {query: SELECT level FROM declared GROUP BY level HAVING level IS NULL, rows: [[-1]]}
  # As in Pinot, COALESCE finds a stored null only in a column that its schema declares nullable.
  - {query: "SELECT id FROM readings WHERE COALESCE(level, 0) = 0", rows: []}
  - {query: "SELECT id FROM declared WHERE COALESCE(level, 0) = 0", rows: [[2]]}
  - query: SELECT COALESCE(level, 0), level IS DISTINCT FROM -1 FROM (SELECT * FROM declared ORDER BY id LIMIT 9) ORDER BY id
    rows: [[4, true], [0, true]]
  - query: SELECT DISTINCTCOUNTBITMAP(level), DISTINCTCOUNTSMARTHLL(level), COVAR_SAMP(level, id) FROM readings WHERE id < 4
    options: {enableNullHandling: true}
    rows: [[2, 2, 4.0]]
  - query: SELECT DISTINCTCOUNTBITMAP(level), DISTINCTCOUNTSMARTHLL(level), COVAR_SAMP(level, id) FROM (SELECT * FROM readings ORDER BY id LIMIT 3)
    options: {enableNullHandling: true}
    rows: [[2, 2, 4.0]]
  - {query: SELECT id FROM readings WHERE level + 1 IS NULL, options: {useMultistageEngine: false}, rows: [[2]]}
