# A load ends when the brokers route to it, so the next query sees it.
include: ../two-coasts.yaml

steps:
  - load: west/sales_west
    rows: [{region: OR, revenue: 50000}]
  - query: SELECT $segmentName, revenue FROM sales WHERE region = 'OR'
    rows: [[sales_west_2, 50000]]

  # A segment that exists is refreshed.
  - load: west/sales_west
    segment: sales_west_2
    file: oregon.csv
  - query: SELECT revenue FROM sales WHERE region = 'OR'
    rows: [[60000], [700000]]
