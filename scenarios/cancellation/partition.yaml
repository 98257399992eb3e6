# A cancel under a partition frees the client at once, says whom it could not reach, and reaches
# the servers when the partition heals.
include: slow-cities.yaml
config:
  pinot.broker.timeoutMs: 60000

steps:
  - fault: slow tokyo/servers 40s
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    as: near
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    at: tokyo/broker1
    as: far
  - wait: 200ms
  - fault: partition paris tokyo
  - fault: pause paris/broker2
  - http: GET /queries?timeoutMs=500
    json: {"${near.broker}": {}}
    faster_than: 500ms
  - http: DELETE /queryClient/twin?timeoutMs=1000
    text: ["Cancelled client query: twin", "Not confirmed by ${far.broker}"]
    faster_than: 1s
  - {await: near, rows: none, errors: [503], faster_than: 1s}
  - http: DELETE /queryClient/twin?timeoutMs=1000
    at: tokyo/controller
  - {await: far, errors: [503]}

  - wait: 12s
  - fault: heal paris
  - wait: 1s
  - {http: GET /queries/id, at: tokyo/server1, json: []}
  - {http: GET /queries/id, at: tokyo/server2, json: []}
