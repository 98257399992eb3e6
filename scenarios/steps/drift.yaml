# With 'only', one server's copy of a segment changes, and nobody is told.
include: ../two-coasts.yaml

steps:
  - load: west/sales_west
    segment: sales_west_0
    only: west/server1
    rows: [[CA, 301]]
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4331]]

  # A refresh mends it.
  - load: west/sales_west
    segment: sales_west_0
    rows: [[CA, 302]]
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4332]]
