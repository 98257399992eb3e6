# A partition is silence. Like TCP, the link holds what was sent, and delivers it if it heals in time.
include: ../two-coasts.yaml

steps:
  - fault: partition east west
  - query: SELECT SUM(revenue) FROM sales
    rows: [[30]]
    errors: [427]
    slower_than: 1900ms

  - fault: heal
  - query: SELECT SUM(revenue) FROM sales
    within: 15s
    rows: [[4330]]

  - fault: partition east west for 1s
  - query: SELECT SUM(revenue) FROM sales
    rows: [[4330]]
    slower_than: 1s
