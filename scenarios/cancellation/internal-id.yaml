# A cancel by the broker's own id stops the query on the servers of every cluster.
include: slow-cities.yaml

steps:
  - query: SELECT SUM(amount) FROM world
    as: long
  - wait: 200ms
  - http: GET /queries
    json: {"${long.broker}": {"${long.id}": SELECT SUM(amount) FROM world}}
  - http: DELETE /query/Broker_nowhere_1/${long.id}
    status: 400
    text: "Unknown broker: Broker_nowhere_1"
  - http: DELETE /query/${long.id}
    at: paris/broker2
    status: 404

  - http: DELETE /query/${long.broker}/${long.id}?verbose=true
    text: ["Cancelled query: ${long.id} with responses from servers: {", "=200, ", "=200}"]
  - await: long
    rows: none
    errors: [503]
    faster_than: 1s
  - http: GET /queries/id
    at: paris/server1
    within: 100ms
    json: []
  - http: DELETE /query/${long.broker}/${long.id}
    status: 404
    text: "Query: ${long.id} not found on the broker: ${long.broker}"
