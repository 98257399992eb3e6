# A delay holds each way, so a round trip pays it twice. Delays on one link add up.
include: ../two-coasts.yaml

steps:
  # The first query opens the connections.
  - query: SELECT SUM(revenue) FROM sales
    faster_than: 200ms

  - fault: delay east/broker1 west/servers 200ms
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4330]]
    slower_than: 400ms
    faster_than: 500ms

  - fault: delay east west 100ms jitter 50ms
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4330]]
    slower_than: 600ms
    faster_than: 800ms
