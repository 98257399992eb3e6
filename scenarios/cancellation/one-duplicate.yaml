# As in Pinot, a cancel can be made to stop only one of the queries that share its id.
include: slow-cities.yaml
config:
  cuvee.cancel.duplicates: one

steps:
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    as: first
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    as: second
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    at: paris/broker2
    as: third
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    at: tokyo/broker1
    as: fourth
  - {http: DELETE /queryClient/twin, at: paris/broker1}
  - {http: DELETE /queryClient/twin, at: paris/broker1}
  - {await: first, errors: [503]}
  - {await: second, errors: [503]}
  - {http: DELETE /queryClient/twin, at: tokyo/broker1}
  - {await: fourth, errors: [503]}
  - {await: third, rows: [[11]]}
