# A restart is a crash and a start. The queries under way are lost, and nothing that was stored.
include: ../two-coasts.yaml

steps:
  - fault: slow west/server2 500ms times 1
  - query: SELECT SUM(revenue) FROM sales
    as: under-way
  - wait: 100ms
  - fault: restart east/broker1
  - await: under-way
    status: none

  - fault: restart west
  - query: SELECT SUM(revenue) FROM sales
    within: 15s
    rows: [[4330]]
