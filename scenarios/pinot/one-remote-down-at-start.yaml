# A remote that was down at the start gives 510 until the broker restarts, but only on answers for
# which a server was asked.
include: two-regions.yaml
violates: [complete-or-flagged]
clusters:
  apac:
    tables:
      returns_apac: {columns: {amount: LONG}, rows: [[1000]]}
  east:
    tables:
      returns_east: {columns: {amount: LONG}}
logical_tables:
  returns: [returns_east, returns_apac]
faults: [crash apac]

steps:
  - fault: start apac
  - wait: 60s
  - {query: SELECT SUM(amount) FROM sales, rows: [[111]], errors: [510]}
  - {query: SELECT amount FROM returns, rows: []}
  - fault: restart east/brokers
  - fault: restart west/brokers
  - {query: SELECT amount FROM returns, rows: [[1000]], within: 15s}
