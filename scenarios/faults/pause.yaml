# A paused node is frozen with its sockets open, as in a long garbage collection.
include: ../two-coasts.yaml

steps:
  - fault: pause west/server1 for 1s
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4330]]
    slower_than: 1s

  - fault: pause west/server1
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4030]]
    errors: [427]
