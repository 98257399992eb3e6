# The run ends while the broker has lost its table to a retagging. Error 410 is then the right
# answer for good, so the recovery invariant must not take it for a leftover of some fault.
clusters:
  paris:
    tables:
      stock: {columns: {amount: LONG}, rows: [[1]]}
steps:
  - http: PUT /instances/${paris/broker1.id}/updateTags?tags=Gold_BROKER&updateBrokerResource=true
  - {query: SELECT SUM(amount) FROM stock, within: 1s, errors: [410]}
