# The federation that the files in this folder start from. Every query takes four seconds.
config:
  pinot.server.enable.query.cancellation: true
clusters:
  paris:
    brokers: 2
    tables:
      orders: {columns: {amount: LONG}, rows: [[1]]}
      shop.orders: {columns: {amount: LONG}, rows: [[100]]}
  tokyo:
    servers: 2
    tables:
      orders: {columns: {amount: LONG}, rows: [[10]], replicas: 2}

logical_tables:
  world: [orders]
defaults:
  options: {enableMultiClusterRouting: true}
faults:
  - slow paris/servers 4s
  - slow tokyo/servers 4s
