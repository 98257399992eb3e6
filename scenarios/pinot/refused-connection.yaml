# One refused connection ends the wait for healthy servers, and they are blamed with it.
include: two-regions.yaml

steps:
  - fault: delay east west 300ms
  - fault: slow west/server2 5s
  - fault: crash west/server1
  - query: SELECT SUM(amount) FROM sales
    rows: [[1]]
    errors: [425, 427]
    message: 2 servers [
    faster_than: 1s
