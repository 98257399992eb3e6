# Forms that query builders and JDBC tools write, and that a running Pinot 1.5.1 takes.
clusters:
  main:
    tables:
      orders:
        columns: {id: INT, buyer: STRING, placed: TIMESTAMP}
        rows: [[1, Ann, "2024-01-01 00:00:00"], [2, Ann, "2024-01-03 00:00:00"], [3, Bob, "2024-01-05 00:00:00"]]
steps:
  - query: SELECT buyer AS 'who''s', COUNT("*") 'n' FROM orders GROUP BY buyer ORDER BY "n" DESC
    columns: ["who's", "n"]
    rows: [[Ann, 2], [Bob, 1]]
  - {query: SELECT "*" FROM orders LIMIT 0, columns: [buyer, id, placed]}
  - {query: SELECT id AS desc FROM orders ORDER BY desc DESC LIMIT 1, rows: [[3]]}
  - {query: "SELECT id FROM orders WHERE placed > {d '2024-01-02'} AND placed < {ts '2024-01-04 00:00:00'}", rows: [[2]]}
  - {query: "SELECT id FROM orders WHERE AND(buyer ILIKE 'a%', buyer = N'Ann', id > 1)", rows: [[2]]}
  - {query: SELECT CAST(id AS VARCHAR(9) CHARACTER SET UTF8) FROM orders WHERE id = 3, rows: [["3"]]}
  - {query: "SELECT {fn UCASE(buyer)} FROM orders", errors: [700]}
  - query: SELECT {fn UCASE(buyer)}, {fn CONVERT(id, SQL_VARCHAR)} FROM orders WHERE id = 3
    options: {useMultistageEngine: true}
    rows: [[BOB, "3"]]
