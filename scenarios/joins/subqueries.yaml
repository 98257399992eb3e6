# Subqueries, WITH, set operations, VALUES and windows.
include: shop.yaml

steps:
  - query: SELECT name FROM catalog WHERE id IN (SELECT wine FROM sales WHERE revenue > 35)
    rows: [[white], [rosé]]
  - query: SELECT name FROM catalog WHERE NOT EXISTS (SELECT 1 FROM sales WHERE wine = id)
    rows: [[port]]
  # One null among the values leaves NOT IN unknown for every row that has no match.
  - query: SELECT name FROM catalog WHERE id NOT IN (SELECT NULLIF(wine, 4) FROM sales)
    rows: []
  - query: SELECT revenue FROM sales WHERE revenue >= ALL (SELECT revenue FROM sales)
    rows: [[100]]

  # A correlated subquery runs once for all the outer rows. One with no rows still counts 0.
  - query: |
      SELECT name,
             (SELECT COUNT(*) FROM sales WHERE wine = id),
             (SELECT day FROM sales WHERE wine = id ORDER BY revenue DESC LIMIT 1)
      FROM catalog
    rows: [[red, 3, 1], [white, 3, 3], [rosé, 1, 3], [port, 0, null]]
  - query: |
      SELECT name, top.revenue FROM catalog,
      LATERAL (SELECT revenue FROM sales WHERE wine = id ORDER BY revenue DESC LIMIT 2) top
      WHERE id < 3
    rows: [[red, 30], [red, 15], [white, 40], [white, 20]]
  - query: SELECT (SELECT day FROM sales WHERE wine = id) FROM catalog
    rows: none
    errors: [200]
    message: more than one row

  - query: |
      WITH totals AS (SELECT wine, SUM(revenue) AS total FROM sales GROUP BY wine)
      SELECT wine FROM totals WHERE total > (SELECT AVG(total) FROM totals)
    rows: [[4]]
  - query: SELECT wine FROM sales EXCEPT SELECT id FROM catalog UNION ALL VALUES (7)
    rows: [[4], [7]]
  - query: SELECT wine FROM sales INTERSECT ALL SELECT wine FROM price_list ORDER BY 1
    rows: [[1], [1], [2]]

  - query: |
      SELECT day, RANK() OVER (ORDER BY revenue DESC), SUM(revenue) OVER days, LAG(revenue) OVER days,
             AVG(revenue) OVER (days ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)
      FROM sales WHERE wine = 2 WINDOW days AS (ORDER BY day) ORDER BY day
    rows: [[2, 2, 20, null, 20.0], [3, 1, 60, 20, 30.0], [6, 3, 65, 40, 22.5]]
