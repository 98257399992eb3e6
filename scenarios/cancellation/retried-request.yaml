# A cancel stops the request that a broker has sent in place of one that failed.
include: slow-cities.yaml

steps:
  # Whichever replica is asked first fails after four seconds, and the other is then asked.
  - fault: fail tokyo/servers 211 times 1
  - query: SET clientQueryId='retried'; SET timeoutMs=60000; SELECT SUM(amount) FROM world
    as: retried
  - {log: "of cluster 'tokyo' after query retried", within: 6s}
  - wait: 500ms
  - http: DELETE /queryClient/retried?verbose=true
    text: "=200}"
  - {await: retried, rows: none, errors: [503], faster_than: 6s}
  - {http: GET /queries/id, at: tokyo/server1, json: []}
  - {http: GET /queries/id, at: tokyo/server2, json: []}
