# Faults can be in force before the brokers start. The steps do not wait for what cannot be ready.
include: ../two-coasts.yaml
faults:
  - partition east/broker2 east/zk
  - offline west/sales_west sales_west_0

steps:
  - http: GET /health
    at: east/broker2
    status: 503
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4030]]
    errors: [305]

  - fault: heal
  - http: GET /health
    at: east/broker2
    within: 15s
