# One client id on one broker, on another, and in another cluster: a cancel stops them all.
include: slow-cities.yaml

steps:
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    as: first
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    as: same_broker
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    at: paris/broker2
    as: other_broker
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    at: tokyo/broker1
    as: other_cluster
  - query: SET clientQueryId='twins'; SELECT SUM(amount) FROM world
    as: bystander
  - wait: 200ms
  - http: DELETE /queryClient/twin
    text: "Cancelled client query: twin"
  - {await: first, rows: none, errors: [503], response: {clientRequestId: twin}}
  - {await: same_broker, errors: [503]}
  - {await: other_broker, errors: [503]}
  - {await: other_cluster, errors: [503]}
  - {await: bystander, rows: [[11]], response: {clientRequestId: twins}}
  - log: Cancelling query twin

  # A broker reaches as far as a controller, by any of its paths.
  - query: SET clientQueryId='a b/c'; SELECT SUM(amount) FROM world
    at: paris/broker2
    as: sibling
  - query: SET clientQueryId='a b/c'; SELECT SUM(amount) FROM world
    at: tokyo/broker1
    as: remote
  - http: DELETE /clientQuery/a%20b%2Fc
    at: paris/broker1
  - {await: sibling, errors: [503]}
  - {await: remote, errors: [503]}
  - query: SET clientQueryId='twin'; SELECT SUM(amount) FROM world
    at: paris/broker2
    as: again
  - http: DELETE /query/twin?client=true
    at: tokyo/broker1
  - {await: again, errors: [503]}
