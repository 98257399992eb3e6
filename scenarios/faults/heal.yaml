# Faults overlap freely. The end of one lifts no other, and 'heal' can mend one node at a time.
include: ../two-coasts.yaml

steps:
  - fault: refuse east/brokers west/servers
  - fault: refuse east/brokers west/server1 for 1s
  - wait: 2s
  - query: SELECT SUM(revenue) FROM sales
    rows: [[30]]
    errors: [425, 427]

  - fault: heal west/server1
  - query: SELECT SUM(revenue) FROM sales
    rows: [[330]]
    errors: [425, 427]

  # A plain heal also starts what is down.
  - fault: crash west/server1
  - fault: heal
  - query: SELECT SUM(revenue) FROM sales
    within: 15s
    rows: [[4330]]
