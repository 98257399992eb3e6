# A filter that rules out a cluster needs none of its segments, even those that are offline. They
# are counted as pruned, so that the response accounts for every segment.
clusters:
  east:
    tables:
      sales_east: {columns: {revenue: LONG}, rows: [[10]]}
  west:
    tables:
      sales_west: {columns: {revenue: LONG}, rows: [[70]]}
logical_tables:
  sales: [sales_east, sales_west]

steps:
  - fault: offline west/sales_west
  - query: SELECT SUM(revenue) FROM sales WHERE $clusterName <> 'west'
    options: {enableMultiClusterRouting: true}
    rows: [[10]]
    response: {numSegmentsQueried: 1, numSegmentsPrunedByBroker: 1}
