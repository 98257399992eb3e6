# A record that is readable but makes no sense never hides a segment.
include: regions.yaml
defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - znode: tokyo/IDEALSTATES/orders_tokyo_OFFLINE
    data: {id: orders_tokyo_OFFLINE, mapFields: {orders_tokyo_0: {"${tokyo/server1.id}": ONLIN}}}
  - query: SELECT SUM(amount) FROM orders
    rows: [[103]]
    errors: [410]
    message: unknown state 'ONLIN'

  - znode: tokyo/IDEALSTATES/orders_tokyo_OFFLINE
    data: {id: orders_tokyo_OFFLINE, mapFields: {orders_tokyo_0: {}}}
  - query: SELECT SUM(amount) FROM orders
    rows: [[103]]
    errors: [305]

  - znode: tokyo/IDEALSTATES/orders_tokyo_OFFLINE
    data: {id: orders_tokyo_OFFLINE, mapFields: {orders_tokyo_0: {"${tokyo/server1.id}": ONLINE}}}
  - query: SELECT SUM(amount) FROM orders
    within: 5s
    rows: [[133]]

  # A server whose own record is broken cannot be asked.
  - znode: lima/CONFIGS/PARTICIPANT/${lima/server1.id}
    data: "{ cut short"
  - query: SELECT SUM(amount) FROM orders
    rows: [[33]]
    errors: [305]
