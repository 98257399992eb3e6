# Settings of a table, a cluster and a query that put one aggregate in the place of another.
clusters:
  main:
    config: {default.hyperloglog.log2m: 4}
    tables:
      plain:
        columns: &columns {id: INT, big: LONG, name: STRING}
        rows: &rows [[1, 9007199254740993, ash], [2, 2, elm], [3, 4, ash], [4, 8, elm]]
        segments: 2
      rough:
        columns: *columns
        rows: *rows
        table_config: {query: {useApproximateFunction: true}}
      marked:
        columns: *columns
        rows: *rows
        segments: 2
        table_config:
          fieldConfigList: [{name: name, properties: {isSegmentPartitioned: "true"}}]
  other:
    config:
      enable.distinct.count.bitmap.override: true
      pinot.broker.use.approximate.function: true
      pinot.broker.query.enable.auto.rewrite.aggregation.type: true
    tables:
      plain: {columns: *columns, rows: *rows}
      exact: {columns: *columns, rows: *rows, table_config: {query: {useApproximateFunction: false}}}

steps:
  - query: SELECT COUNT(DISTINCT name), percentile75(id) FROM rough
    columns: [distinctcountsmarthll(name), "percentilesmarttdigest(id, 75.0)"]
    rows: [[2, 4]]
  # The mark is not true here, and Pinot believes it too.
  - query: SELECT COUNT(DISTINCT name), COUNT(DISTINCT id) FROM marked
    columns: [segmentpartitioneddistinctcount(name), distinctcount(id)]
    rows: [[4, 4]]
  # A sketch begins with its log2m.
  - query: SELECT substr(distinctCountRawHLL(id), 0, 8), substr(distinctCountRawHLL(id, 8), 0, 8) FROM plain
    rows: [["00000004", "00000008"]]
  - query: SET autoRewriteAggregationType=true; SELECT MAX(big), SUM(id), MIN(name), MIN(big) AS least FROM plain
    columns: [maxlong(big), sumint(id), minstring(name), least]
    types: [LONG, LONG, STRING, DOUBLE]
    rows: [[9007199254740993, 10, ash, 2]]

  - query: SELECT COUNT(DISTINCT name), percentile(id, 50), SUM(id) FROM plain
    at: other/broker1
    columns: [distinctcountbitmap(name), "percentilesmarttdigest(id, 50.0)", sumint(id)]
    rows: [[2, 3, 10]]
  - query: SET autoRewriteAggregationType=false; SELECT percentile(id, 50), SUM(id) FROM exact
    at: other/broker1
    columns: ["percentile(id, 50.0)", sum(id)]
