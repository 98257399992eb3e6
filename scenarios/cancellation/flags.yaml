# A call that a flag stands in the way of names the key to set.
clusters:
  closed:
    remotes: []
    config: {pinot.broker.enable.query.cancellation: false}
  # A broker that does not join its cluster has the flag off by default. So has every server.
  outside:
    remotes: []
    config: {cuvee.broker.join: false}
  deaf:
    remotes: []
    tables:
      orders: {columns: {amount: LONG}, rows: [[1]]}

steps:
  - http: GET /queries
    status: 500
    text: pinot.broker.enable.query.cancellation=true
  - http: DELETE /queryClient/job
    status: 500
    text: pinot.broker.enable.query.cancellation=true
  - http: GET /queries
    at: outside/broker1
    status: 500
    text: pinot.broker.enable.query.cancellation=true

  # The client is freed, although the server works on.
  - fault: slow deaf/servers 2s
  - query: SET clientQueryId='job'; SELECT SUM(amount) FROM orders
    at: deaf/broker1
    as: job
  - http: DELETE /queryClient/job
    at: deaf/controller
    text: [Not confirmed by, pinot.server.enable.query.cancellation=true]
  - {await: job, errors: [503], faster_than: 1s}
  - http: DELETE /queryClient/job?timeoutMs=soon
    at: deaf/controller
    status: 400
