# Which types the multi-stage dialect compares. A running Pinot 1.5.1 refuses and answers the same.
clusters:
  main:
    tables:
      flags:
        columns: {id: INT, lit: BOOLEAN, seen: TIMESTAMP, ratio: DOUBLE}
        rows: [[1, true, 1700000000000, 1.0], [2, false, 1700000000001, 0.5]]
defaults: {options: {useMultistageEngine: true}}
steps:
  - {query: SELECT id FROM flags WHERE lit = seen, errors: [700]}
  - {query: SELECT id FROM flags WHERE seen > ratio, errors: [700]}
  - {query: SELECT id FROM flags WHERE lit < id, errors: [700]}
  - {query: SELECT id FROM flags WHERE lit IS DISTINCT FROM 1, errors: [700]}
  - {query: "SELECT id FROM flags WHERE lit IN (0, 1)", errors: [700]}
  - {query: SELECT id FROM flags WHERE seen BETWEEN 0 AND 1700000000000, errors: [700]}
  - {query: SELECT id FROM flags WHERE seen IN (SELECT id FROM flags), errors: [700]}
  - {query: "SELECT id FROM flags WHERE (lit, id) = (1, 1)", errors: [700]}
  - {query: SELECT a.id FROM flags a JOIN (SELECT id AS lit FROM flags) b USING (lit), errors: [700]}
  - {query: SELECT id FROM flags WHERE seen >= 0 AND seen <= 1700000000000, rows: [[1]]}
  - {query: SELECT id FROM flags WHERE lit = id, rows: [[1]]}
  - {query: SELECT id FROM flags WHERE lit = 0, rows: [[2]]}
