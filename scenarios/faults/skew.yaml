# A skewed clock changes a node's time of day, and none of its timeouts.
include: ../two-coasts.yaml
start_time: 2030-01-01T00:00:00Z

steps:
  # The run starts at 1893456000000 in milliseconds. This segment is stamped an hour earlier.
  - fault: skew east -1h
  - load: east/sales_east
    rows: [[VT, 50000]]
  - http: GET /segments/sales_east/sales_east_1/metadata
    text: '"segment.push.time":"18934524'

  - fault: pause west/server1
  - query: SELECT SUM(revenue) FROM sales
    errors: [427]
    slower_than: 1900ms
    faster_than: 2200ms
