# Segments are swapped through lineage: a query sees the old ones or the new, never both or neither.
include: ../two-coasts.yaml

steps:
  - load: west/sales_west
    segment: merged
    replaces: [sales_west_0, sales_west_1]
    rows: [[CA, 300], [WA, 4000]]
    as: swap
  - {query: SELECT SUM(revenue) FROM sales, rows: [[4330]]}
  - {query: SELECT SUM(revenue) FROM sales, rows: [[4330]]}
  - await: swap

  - query: SELECT $segmentName, SUM(revenue) FROM sales GROUP BY $segmentName
    rows: [[sales_east_0, 30], [merged, 4300]]
