# A call is counted and cancelled as a query on the same table is.
include: shops.yaml
config:
  pinot.server.enable.query.cancellation: true
clusters:
  oslo:
    tables:
      rare:
        columns: {amount: LONG}
        rows: [[1]]
        table_config: {tableName: rare, tableType: OFFLINE, segmentsConfig: {replication: "1"},
                       tenants: {}, tableIndexConfig: {}, metadata: {},
                       quota: {maxQueriesPerSecond: "0.01"}}
  lima:
    tables:
      pay.wages: {columns: {amount: LONG}, rows: [[10]], replicas: 3}

steps:
  - fault: slow lima/servers 30s table pay.wages
  - query: SET clientQueryId='job'; SELECT SUM(amount) FROM clusterAllReplicas(south, pay.wages)
    as: job
  - {http: DELETE /queryClient/job, database: default, status: 404}
  - {http: DELETE /queryClient/job, database: pay}
  - {await: job, rows: none, errors: [503]}
  - {http: GET /queries/id, at: lima/server3, json: [], within: 2s}
  - fault: heal

  - query: SELECT COUNT(*) FROM cluster(default, rare), clusterAllReplicas(default, rare) b
    options: {useMultistageEngine: true}
    rows: [[1]]
  - {query: "SELECT COUNT(*) FROM cluster(default, RARE)", errors: [429], message: "table: rare"}
  - http: POST /databases/pay/quotas?maxQueriesPerSecond=0.01
    database: pay
  - wait: 1s
  - {query: "SELECT SUM(amount) FROM cluster(south, pay.wages)", rows: [[10]]}
  - {query: "SELECT SUM(amount) FROM cluster(south, PAY.wages)", errors: [429], message: "database: pay"}
