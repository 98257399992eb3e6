# Two clusters may each have a server of the same id. They are two servers.
include: regions.yaml
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  # The controllers would undo the views that are planted here.
  - fault: crash paris/controller
  - fault: crash tokyo/controller

  - znode: paris/CONFIGS/PARTICIPANT/Server_twin
    data:
      id: Server_twin
      simpleFields: {HELIX_HOST: "${paris/server1.host}", HELIX_PORT: "${paris/server1.port}"}
  - znode: paris/IDEALSTATES/orders_paris_OFFLINE
    data:
      id: orders_paris_OFFLINE
      mapFields: {orders_paris_0: {Server_twin: ONLINE, "${paris/server1.id}": ONLINE}}
  - znode: paris/EXTERNALVIEW/orders_paris_OFFLINE
    data:
      id: orders_paris_OFFLINE
      mapFields: {orders_paris_0: {Server_twin: ONLINE}}

  - znode: tokyo/CONFIGS/PARTICIPANT/Server_twin
    data:
      id: Server_twin
      simpleFields: {HELIX_HOST: "${tokyo/server1.host}", HELIX_PORT: "${tokyo/server1.port}"}
  - znode: tokyo/IDEALSTATES/orders_tokyo_OFFLINE
    data:
      id: orders_tokyo_OFFLINE
      mapFields: {orders_tokyo_0: {Server_twin: ONLINE, "${tokyo/server1.id}": ONLINE}}
  - znode: tokyo/EXTERNALVIEW/orders_tokyo_OFFLINE
    data:
      id: orders_tokyo_OFFLINE
      mapFields: {orders_tokyo_0: {Server_twin: ONLINE}}

  - http: GET /debug/routingTable/orders_paris
    at: paris/broker1
    text: Server_twin
  - query: SELECT SUM(amount) FROM orders
    rows: [[133]]
    response: {numServersQueried: 3}

  # The loss of one is not held against the other.
  - fault: crash tokyo/server1
  - query: SELECT SUM(amount) FROM orders
    rows: [[103]]
    errors: [425, 427]
    message: 1 servers [${tokyo/server1.host}_O]
