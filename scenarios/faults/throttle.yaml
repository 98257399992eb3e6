# On a narrow link a request and its reply, a few hundred bytes each, take time to pass.
include: ../two-coasts.yaml

steps:
  - fault: throttle east/broker1 west/server2 2kB/s
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4330]]
    slower_than: 200ms

  # Of two throttles, the narrower holds.
  - fault: throttle east/broker1 west/server2 100B/s
  - query: SELECT SUM(revenue) FROM sales
    rows: [[330]]
    errors: [427]
