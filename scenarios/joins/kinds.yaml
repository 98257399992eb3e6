# Each kind of join, over rows that lie in two clusters.
include: shop.yaml

steps:
  - query: |
      SELECT name, SUM(revenue) AS total, COUNT(*)
      FROM sales JOIN catalog ON wine = id GROUP BY name ORDER BY total DESC
    columns: [name, total, EXPR$2]
    types: [STRING, LONG, LONG]
    rows: [[white, 65, 3], [red, 55, 3], [rosé, 50, 1]]
    response: {tablesQueried: [catalog, sales]}

  - query: SELECT wine, name FROM sales LEFT JOIN catalog ON wine = id WHERE revenue >= 50
    rows: [[3, rosé], [4, null]]
  - query: SELECT name, COUNT(wine) FROM sales RIGHT JOIN catalog ON wine = id AND day > 2 GROUP BY name
    rows: [[red, 1], [white, 2], [rosé, 1], [port, 0]]
  - query: SELECT wine, id FROM sales FULL JOIN catalog ON wine = id WHERE wine IS NULL OR id IS NULL
    rows: [[4, null], [null, 5]]
  - query: SELECT COUNT(*) FROM sales CROSS JOIN catalog
    rows: [[32]]
  - query: SELECT wine, COUNT(*) FROM sales JOIN price_list USING (wine) GROUP BY wine
    rows: [[1, 6], [2, 3]]

  # The price that was in force on the day of each sale.
  - query: |
      SELECT day, s.wine, price FROM sales s
      LEFT ASOF JOIN price_list p MATCH_CONDITION(s.day >= p.since) ON s.wine = p.wine
      WHERE revenue < 25 OR revenue = 100
    rows: [[1, 1, 5.0], [2, 2, 10.0], [5, 1, 7.5], [6, 2, 10.0], [4, 4, null]]

  # Hints are read as comments.
  - query: SELECT /*+ joinOptions(join_strategy='lookup') */ COUNT(*) FROM sales JOIN catalog ON wine = id
    rows: [[7]]
  - http: POST /query
    at: east/broker1
    body: {sql: "SELECT COUNT(*) FROM sales_east JOIN wines ON wine = id"}
    json: {resultTable: {rows: [[4]]}}
