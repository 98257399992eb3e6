# A remote goes down while the broker still waits for its own cluster. The broker has never read that
# remote, so 510 comes before a session's timeout.
version: 1
seed: 19736
clusters:
  east:
    {}
  apac:
    brokers: 0
    tables:
      sales_apac:
        columns: {tags: STRING_ARRAY}
        rows: []
logical_tables:
  sales: [sales_apac]
steps:
  - fault: crash east/broker1 for 54ms
  - fault: partition east/broker1 east/zk for 6.895s
  - wait: 5s
  - fault: crash apac
  - wait: 15s
  - query: SELECT COUNT(*) FROM sales
    model: SELECT COUNT(*) FROM sales
    options: {enableMultiClusterRouting: true}
    errors: any
    status: any
