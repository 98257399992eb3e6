# A name of four or five parts, joined by two underscores, says which partition a segment is of. Its
# rows are read whatever the other parts look like.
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

steps:
  - {load: main/stock_REALTIME, segment: stock__0__0__early, rows: [[1, 1], [2, 1]]}
  - {load: main/stock_REALTIME, segment: stock__0__1__late_, rows: [[2, 2]]}
  - {load: main/stock_REALTIME, segment: stock__0____late, rows: [[3, 1]]}
  - {load: main/stock_REALTIME, segment: up__stock__0___x___, rows: [[4, 1]]}
  - {load: main/stock_REALTIME, segment: stock__0__2__, rows: [[5, 1]]}
  - query: SELECT id, version FROM stock ORDER BY id
    rows: [[1, 1], [2, 2], [3, 1], [4, 1], [5, 1]]
