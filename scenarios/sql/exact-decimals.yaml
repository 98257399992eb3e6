# A decimal literal is exact beside a BIG_DECIMAL or a LONG, wherever it stands and whoever computes it.
clusters:
  main:
    tables:
      prices:
        columns: {id: INT, amount: BIG_DECIMAL, serial: LONG, weight: FLOAT}
        rows:
          - [1, "7.000000000000000003", 9007199254740993, 0.1]
          - [2, "7", 9007199254740992, 1.5]
          - [3, "0.3", 1, 16777216]
defaults: {options: {useMultistageEngine: true}}
steps:
  - {query: "SELECT id FROM prices WHERE amount IN (7.000000000000000003, 0.30) ORDER BY id", rows: [[1], [3]]}
  - {query: SELECT id FROM prices WHERE amount BETWEEN 7.000000000000000001 AND 7.5, rows: [[1]]}
  - {query: SELECT id FROM prices WHERE amount + 0.1 = 7.1, rows: [[2]]}
  - {query: SELECT id FROM prices WHERE amount / 0.1 = 3, rows: [[3]]}
  - {query: SELECT id FROM prices WHERE amount / 3 = 0.1, rows: [[3]]}
  - {query: SELECT id FROM prices WHERE ABS(0 - amount) = 7.000000000000000003, rows: [[1]]}
  - {query: "SELECT id FROM (SELECT id, amount * 0.1 AS tax FROM prices ORDER BY id LIMIT 9) WHERE tax = 0.7", rows: [[2]]}
  - {query: SELECT amount * 3 FROM prices GROUP BY amount * 3 HAVING amount * 3 < 1, types: [DOUBLE], rows: [[0.9]]}
  - {query: SELECT id FROM prices GROUP BY id HAVING SUM(amount) > 7.000000000000000001, rows: [[1]]}
  - {query: "SELECT id FROM prices JOIN (VALUES (7.000000000000000003), (0.3)) v(x) ON amount = x ORDER BY id", rows: [[1], [3]]}
  - {query: SELECT id FROM prices WHERE amount = (SELECT 7.000000000000000003), rows: [[1]]}
  - {query: SELECT id FROM prices WHERE amount IN (SELECT 7.000000000000000003 UNION SELECT 7.000000000000000004), rows: [[1]]}
  - query: SELECT CASE WHEN id = 1 THEN amount ELSE 1.000000000000000002 END FROM prices WHERE id < 3 ORDER BY id
    types: [BIG_DECIMAL]
    rows: [["7.000000000000000003"], ["1.000000000000000002"]]
  - {query: "SELECT CAST(9007199254740993.0 AS BIGINT), CAST(1.10 AS VARCHAR)", rows: [[9007199254740993, "1.10"]]}
  - {query: SELECT id FROM prices WHERE serial = 9007199254740993.0, rows: [[1]]}
  # Beside a FLOAT, an exact literal is a FLOAT and one with an exponent is a DOUBLE.
  - {query: "SELECT id FROM (SELECT * FROM prices ORDER BY id LIMIT 9) WHERE weight IN (0.1, 16777217) ORDER BY id", rows: [[1], [3]]}
  - {query: SELECT id FROM prices WHERE weight = 1e-1, rows: []}
  - query: SELECT id FROM prices WHERE amount - 7.000000000000000003 = 0
    options: {useMultistageEngine: false}
    rows: [[1]]
