# The federation that the hand-written files here start from, with brokers that fail as Pinot's do.
# A row in east is worth 1, and the two in west 10 and 100, each on its own server.
broker: pinot
defaults:
  options: {enableMultiClusterRouting: true}
clusters:
  east:
    tables:
      sales_east: {columns: {amount: LONG}, rows: [[1]]}
  west:
    servers: 2
    tables:
      sales_west: {columns: {amount: LONG}, rows: [[10], [100]], segments: 2}
      mirrored: {columns: {amount: LONG}, rows: [[10], [100]], segments: 2, replicas: 2}
logical_tables:
  sales: [sales_east, sales_west]
  backed_up: [sales_east, mirrored]
