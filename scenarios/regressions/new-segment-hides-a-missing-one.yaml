# With ignoreMissingSegments, the broker knew of a lost segment only by the count of those read. A
# server of an upsert table reads new segments unasked, which made up the count.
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
        rows: [[1, 1], [2, 1]]
        segments: 2
steps:
  - fault: partition main/broker1 main/zk
  - {load: main/stock_REALTIME, rows: [[3, 1]]}
  - fault: offline main/stock_REALTIME stock_1
  - query: SET ignoreMissingSegments=true; SELECT id FROM stock
    errors: [235]
