# After half of the time a second replica is asked too. The first answer wins, and counts once.
include: two-servers.yaml
defaults:
  options: {timeoutMs: 4000}

steps:
  # Both servers are slow, so the first requests end before the second ones.
  - fault: slow main/servers 2500ms
  - query: SELECT COUNT(*), SUM(amount) FROM mirrored
    rows: [[2, 11]]
    response: {numSegmentsQueried: 2, totalDocs: 2}
    faster_than: 2600ms
  - fault: heal

  # Slow is not lost: with no replica, the server has the whole time.
  - fault: slow main/server1 3s
  - query: SELECT SUM(amount) FROM single
    rows: [[11]]
    slower_than: 2990ms
