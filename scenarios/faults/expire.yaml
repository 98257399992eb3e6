# An expired session costs a broker its watches. It answers from what it knew, and sets them again.
include: ../two-coasts.yaml

steps:
  - fault: expire east/broker1 west
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4330]]
  - log: starting a new session
    within: 5s

  - load: west/sales_west
    rows: [[OR, 50000]]
  - query: SELECT SUM(revenue) FROM sales
    rows: [[54330]]
