# A cancel that reaches a server before its request does is sent again.
include: slow-cities.yaml

steps:
  - query: SELECT SUM(amount) FROM world
    rows: [[11]]
  # The request is long, so the short cancel passes it.
  - fault: throttle paris/brokers paris/servers 1KB/s
  - query: SET clientQueryId='late'; SELECT SUM(amount) FROM world WHERE amount NOT IN (1001,1002,1003,1004,1005,1006,1007,1008,1009,1010,1011,1012)
    as: late
  - http: DELETE /queryClient/late?timeoutMs=10000
    at: paris/broker1
  - {await: late, errors: [503], faster_than: 500ms}
  - wait: 500ms
  - http: GET /queries/id
    at: paris/server1
    json: []
