# A server that could not read an upsert table's schema or config showed the replaced rows too.
clusters:
  main:
    tables:
      stock_REALTIME:
        schema:
          primaryKeyColumns: [id]
          dimensionFieldSpecs: [{name: id, dataType: INT}, {name: version, dataType: INT}]
        table_config:
          upsertConfig: {mode: FULL, comparisonColumns: [version]}
          routing: {instanceSelectorType: strictReplicaGroup}
        rows: [[1, 1], [1, 2]]
steps:
  # So that the broker still sends queries.
  - fault: lag main/broker1 6s
  - znode: main/PROPERTYSTORE/SCHEMAS/stock
    data: not json
  - wait: 500ms
  - query: SELECT id, version FROM stock
    rows: [[1, 2]]

  # After a restart it has no earlier schema to go by.
  - fault: crash main/server1 for 100ms
  - wait: 3s
  - query: SELECT id, version FROM stock
    errors: [235]
