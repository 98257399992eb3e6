# A server's restart ends a connection, and a cut link holds that news back. The broker rightly asks
# another replica as soon as it hears.
version: 1
seed: 12458
clusters:
  east:
    servers: 2
    tables:
      sales_east:
        columns: {tags: STRING_ARRAY}
        replicas: 2
        rows: [[[red]]]
  west:
    brokers: 0
    tables:
      sales_west:
        columns: {tags: STRING_ARRAY}
        rows: [[[white, dry, old]]]
logical_tables:
  sales: [sales_east, sales_west]
steps:
  - fault: stop east/server2 for 51ms
    on: east server.request
  - query: SET enableMultiClusterRouting=true; SELECT COUNT(*) FROM sales
    model: SELECT COUNT(*) FROM sales
    errors: any
    status: any
  - fault: cut east/servers east/broker1 for 10.979s
  - query: SELECT COUNT(*) FROM sales_east
    model: SELECT COUNT(*) FROM sales_east
    errors: any
    status: any
  - query: SELECT COUNT(*) FROM sales OPTION(enableMultiClusterRouting=true)
    model: SELECT COUNT(*) FROM sales
    errors: any
    status: any
