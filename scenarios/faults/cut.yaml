# A cut is silence one way: here the requests arrive and are run, but no reply comes back.
include: ../two-coasts.yaml

steps:
  - fault: cut west/server2 east
  - query: SELECT SUM(revenue) FROM sales
    rows: [[330]]
    errors: [427]

  # West's own broker is not behind the cut.
  - query: SELECT SUM(revenue) FROM sales
    at: west/broker1
    rows: [[4330]]
