# A controller starts while it sees ZooKeeper late, and so an old view in which the segment is online.
# It must still write the view once the server is back, or the table never recovers.
version: 1
seed: 161035223
clusters:
  east:
    {}
  west:
    brokers: 0
    tables:
      sales_west:
        columns: {weight: FLOAT}
        rows: []
logical_tables:
  sales: [sales_west]
steps:
  - fault: lag west/controller 13.145s
  - load: west/sales_west_OFFLINE
    segment: sales_west_2
    rows: []
    status: any
  - fault: restart west/controller
    on: west server.load
  - fault: restart west/server1 for 42.979s
  - wait: 43.161s
