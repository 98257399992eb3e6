# The quickest way to a partial answer: replicas go to ERROR, and the next query gets 305.
include: ../two-coasts.yaml

steps:
  - fault: offline west/sales_west sales_west_1
  - query: SELECT SUM(revenue) FROM sales
    rows: [[330]]
    errors: [305]
    message: sales_west_1

  - fault: offline west/sales_west
  - query: SELECT SUM(revenue) FROM sales
    rows: [[30]]
    errors: [305]
