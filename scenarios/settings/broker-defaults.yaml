# A broker's keys set what its queries leave unsaid.
clusters:
  strict:
    config:
      pinot.broker.query.enable.null.handling: true
      pinot.query.join.max.rows: 2
      pinot.query.window.max.rows: 2
    tables:
      readings: &readings
        columns: {id: INT, level: INT}
        rows: [[1, null], [2, 5], [3, 7]]
        table_config: {tableIndexConfig: {nullHandlingEnabled: true}}
  simple:
    config: {pinot.multistage.engine.enabled: false}
    tables:
      readings: *readings

steps:
  - {query: SELECT MIN(level) FROM readings, rows: [[5]]}
  - {query: SET enableNullHandling=false; SELECT MIN(level) FROM readings, rows: [[-2147483648]]}
  - query: SET useMultistageEngine=true; SELECT a.id FROM readings a JOIN readings b ON a.id = b.id
    errors: [245]
    message: maxRowsInJoin
  - query: SET useMultistageEngine=true; SELECT RANK() OVER (ORDER BY id) FROM readings
    errors: [245]
    message: maxRowsInWindow
  - {query: SET useMultistageEngine=true; SELECT id FROM readings, at: simple/broker1, errors: [450]}
