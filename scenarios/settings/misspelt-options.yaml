# One slip in an option's name would give one cluster's rows for those of all.
clusters:
  paris: {tables: {sales_paris: {columns: {amount: INT}, rows: [[1]]}}}
  tokyo: {tables: {sales_tokyo: {columns: {amount: INT}, rows: [[2]]}}}
logical_tables:
  sales: [sales_paris, sales_tokyo]

steps:
  - query: SET enableMultiClusterRuoting=true; SELECT SUM(amount) FROM sales
    errors: [700]
    message: Did you mean enableMultiClusterRouting?
  - query: SELECT SUM(amount) FROM sales OPTION(enable_multi_cluster_routing=true)
    errors: [700]
    message: Did you mean enableMultiClusterRouting?
  - query: SELECT SUM(amount) FROM sales
    options: {useMultiCluster: true}
    errors: [700]
    message: Did you mean enableMultiClusterRouting?
  - query: SET timeout=100; SELECT SUM(amount) FROM sales
    errors: [700]
    message: Did you mean timeoutMs?

  # Any case will do, and a team's own tags pass.
  - query: SET ENABLEMULTICLUSTERROUTING=true; SELECT SUM(amount) FROM sales
    options: {clientUserId: ann, traceId: 7, multiClusterTestRun: 12, responseFormat: sql}
    rows: [[3]]

  # An option in the wrong place is not skipped either.
  - http: POST /query/sql
    at: paris/broker1
    body: {sql: SELECT SUM(amount) FROM sales, queryOption: enableMultiClusterRouting=true}
    status: 500
    text: "'queryOption' is not read there"
  - http: POST /query/sql?enableMultiClusterRouting=true
    at: paris/broker1
    body: {sql: SELECT SUM(amount) FROM sales}
    status: 500
    text: "'enableMultiClusterRouting' is not read there"
