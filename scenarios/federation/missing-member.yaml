# A misspelt member would make every answer short, so every answer names it.
include: regions.yaml
logical_tables:
  typo: [orders_paris, orders_tokio]
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - query: SELECT SUM(amount) FROM typo
    rows: [[3]]
    errors: [190]
    message: orders_tokio_OFFLINE

  # While a cluster is away, the member might be there.
  - fault: crash lima
  - wait: 35s
  - query: SELECT SUM(amount) FROM typo
    rows: [[3]]
    errors: [510]
