# A record that cannot be read is never taken as empty, and it harms only its own table.
include: regions.yaml
clusters:
  tokyo:
    tables:
      visits: {columns: {amount: LONG}, rows: [[7]]}
logical_tables:
  all_visits: [visits]
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - znode: tokyo/PROPERTYSTORE/SEGMENT_LINEAGE/orders_tokyo_OFFLINE
    data: "{ cut short"
  - query: SELECT SUM(amount) FROM orders
    within: 2s
    rows: [[103]]
    errors: [410]
    message: orders_tokyo_OFFLINE of cluster 'tokyo'
  - query: SELECT SUM(amount) FROM all_visits
    rows: [[7]]
