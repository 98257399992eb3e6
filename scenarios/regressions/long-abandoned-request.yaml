# A server that takes no cancels works on until the request's own timeout. That is no leak.
clusters:
  east:
    tables:
      sales: {columns: {n: LONG}, rows: [[1]]}

steps:
  - fault: slow east/server1 3m
  - query: SELECT SUM(n) FROM sales
    options: {clientQueryId: report, timeoutMs: 600000}
    as: report
  - http: DELETE /queryClient/report
  - {await: report, errors: [503]}
