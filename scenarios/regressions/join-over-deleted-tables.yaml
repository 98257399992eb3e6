# A broker that has lost its ZooKeeper still joins tables that were deleted meanwhile, and says so.
config: {zk.client.session.timeout.ms: 6000}
clusters:
  east:
    tables:
      sales_east: {columns: {item: INT}, rows: []}
logical_tables:
  sales: [sales_east]
steps:
  - fault: partition east/zk east/brokers
  - http: DELETE /databases/default?dryRun=false
  - wait: 12s
  - query: SELECT COUNT(*) FROM sales a JOIN sales_east b ON a.item = b.item
    model: SELECT COUNT(*) FROM sales a JOIN sales_east b ON a.item = b.item
    options: {useMultistageEngine: true}
    rows: [[0]]
    errors: [510]
