# An application has a query rate of its own, whatever tables it reads.
clusters:
  main:
    tables:
      orders: {columns: {amount: LONG}, rows: [[1]]}
      returns: {columns: {amount: LONG}, rows: [[10]]}

steps:
  - http: POST /applicationQuotas/reports?maxQueriesPerSecond=0.01
  - wait: 1s
  - {query: "SET applicationName='reports'; SELECT SUM(amount) FROM orders", rows: [[1]]}
  - query: SET applicationName='reports'; SELECT SUM(amount) FROM returns
    errors: [429]
    message: "exceeds query quota for application: reports"
  - query: SET applicationName='reports'; SET useMultistageEngine=true; SELECT SUM(amount) FROM returns
    errors: [429]
  - {query: "SET applicationName='checkout'; SELECT SUM(amount) FROM returns", rows: [[10]]}
  - {query: SELECT SUM(amount) FROM returns, rows: [[10]]}

  - http: POST /applicationQuotas/reports
  - wait: 1s
  - {query: "SET applicationName='reports'; SELECT SUM(amount) FROM returns", rows: [[10]]}
