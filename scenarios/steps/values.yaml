# Values are read by their column's type, and stored as Pinot's ingestion would store them.
clusters:
  main:
    tables:
      wines:
        schema:
          dimensionFieldSpecs:
            - {name: code, dataType: STRING, maxLength: 4}
            - {name: score, dataType: DOUBLE}
          metricFieldSpecs:
            - {name: sold, dataType: INT}
        rows: [[NO, .inf, 007], [0012345, 1.5, ~]]

steps:
  - load: main/wines
    rows: [{code: rosés, sold: 2}]
  - query: SELECT code, score, sold FROM wines ORDER BY sold
    rows: [["0012", 1.5, 0], [rosé, -Infinity, 2], [NO, Infinity, 7]]
