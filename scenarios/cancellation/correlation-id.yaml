# Each broker's running queries are listed by their ids. A client's own id ties a query to the
# broker's log.
include: slow-cities.yaml

steps:
  - {query: SET clientQueryId='9f1c-report'; SELECT SUM(amount) FROM world, as: report}
  - {query: SELECT MAX(amount) FROM world, as: other}
  - {query: SELECT MIN(amount) FROM world, at: paris/broker2, as: far}
  - wait: 200ms
  - http: GET /queries
    json:
      "${report.broker}":
        "${report.id}": SET clientQueryId='9f1c-report'; SELECT SUM(amount) FROM world
        "${other.id}": SELECT MAX(amount) FROM world
      "${far.broker}":
        "${far.id}": SELECT MIN(amount) FROM world

  - http: DELETE /queryClient/9f1c-report
  - {await: report, errors: [503], response: {clientRequestId: 9f1c-report}}
  - log: 9f1c-report
  - {await: other, rows: [[10]]}
  - {await: far, rows: [[1]]}
