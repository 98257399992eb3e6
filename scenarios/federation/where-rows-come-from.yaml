# $clusterName tells where a row lives, and a plan shows who would be asked.
include: regions.yaml
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - query: SELECT $clusterName, $hostName, SUM(amount) FROM orders GROUP BY 1, 2
    rows: [[paris, paris/server1, 3], [tokyo, tokyo/server1, 30], [lima, lima/server1, 100]]
  - query: SELECT SUM(amount) FROM orders WHERE $clusterName = 'tokyo'
    rows: [[30]]
    response: {numServersQueried: 1}

  - query: EXPLAIN PLAN FOR SELECT COUNT(*) FROM orders
    columns: [Operator, Operator_Id, Parent_Id]
    response: {numServersQueried: 0}
  - http: POST /query/sql
    at: paris/broker1
    body: {sql: SET enableMultiClusterRouting=true; EXPLAIN PLAN FOR SELECT COUNT(*) FROM orders}
    text: [orders_paris_OFFLINE, orders_tokyo_OFFLINE, orders_lima_OFFLINE, Server_]
