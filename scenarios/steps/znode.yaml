# A znode step plants a record that no controller would write, and 'log' shows who noticed.
include: ../two-coasts.yaml

steps:
  - znode: west/IDEALSTATES/refunds_OFFLINE
    data: "{not json"
  - log: refunds_OFFLINE
    at: west/broker1

  # One bad record harms only its own table.
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4330]]
