# A refused connection fails at once, where a silent one costs the whole timeout.
include: ../two-coasts.yaml

steps:
  - fault: refuse east/brokers west/server2
  - query: SELECT SUM(revenue) FROM sales
    rows: [[330]]
    errors: [425, 427]
    faster_than: 500ms

  # The client can be refused too.
  - fault: refuse client east/broker1
  - query: SELECT SUM(revenue) FROM sales
    status: none
