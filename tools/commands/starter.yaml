# yaml-language-server: $schema=cuvee.schema.json
#
#   cuvee run FILE            plays the steps in simulation
#   cuvee run --update FILE   writes the answers into the steps
#   cuvee explore FILE        tries the faults that are not written here
#   cuvee up FILE             serves the clusters to your own program

clusters:
  east:
    tables:
      sales_east:
        # Or Pinot's own files, as `schema: schema.json` and `table_config: table.json`.
        columns: {region: STRING, revenue: LONG}
        # Or `file: sales.csv`.
        rows: [[NY, 10], [MA, 20]]
  west:
    servers: 2
    tables:
      sales_west:
        columns: {region: STRING, revenue: LONG}
        rows: [[CA, 70]]
        replicas: 2

logical_tables:
  sales: [sales_east, sales_west]

defaults:
  options: {enableMultiClusterRouting: true}

steps:
  - query: SELECT SUM(revenue) FROM sales
    rows: [[100]]

  # The other replica answers.
  - fault: crash west/server1
  - query: SELECT SUM(revenue) FROM sales
    rows: [[100]]

  # Once its ZooKeeper has been silent for 30 s, west is left out, and the answer says so.
  - fault: partition east west
  - wait: 35s
  - query: SELECT SUM(revenue) FROM sales
    rows: [[30]]
    errors: [510]

  - fault: heal
  - query: SELECT SUM(revenue) FROM sales
    within: 15s
    rows: [[100]]
