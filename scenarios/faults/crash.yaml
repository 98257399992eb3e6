# A crashed server says no goodbye: brokers go on asking it until its session expires.
include: ../two-coasts.yaml

steps:
  - fault: crash west/server2
  - query: SELECT SUM(revenue) FROM sales
    rows: [[330]]
    errors: [425, 427]

  - wait: 45s
  - query: SELECT SUM(revenue) FROM sales
    rows: [[330]]
    errors: [305]

  # Its disk has survived.
  - fault: start west/server2
  - query: SELECT SUM(revenue) FROM sales
    within: 5s
    rows: [[4330]]
