# Options that change which rows come back are honoured, or refused by name.
clusters:
  main:
    tables:
      votes:
        columns: {name: STRING, amount: LONG}
        rows: [[ash, 5], [elm, 4], ["o'k", 1], ["o''k", 2]]
        table_config:
          tableSamplers: [{name: Few, type: firstN, properties: {numSegments: "1"}}]
  modern:
    config: {pinot.query.sse.parsing.legacy.literal.unescaping: false}
    tables:
      votes: {columns: {name: STRING, amount: LONG}, rows: [["o'k", 1], ["o''k", 2]]}

steps:
  - query: SELECT name, SUM(amount) FILTER (WHERE amount > 4) FROM votes GROUP BY name
    options: {filteredAggregationsSkipEmptyGroups: true}
    rows: [[ash, 5]]
  - query: SELECT name, SUM(amount) FILTER (WHERE amount > 4) FROM votes WHERE amount > 3 GROUP BY name HAVING COUNT(*) > 0
    options: {filteredAggregationsSkipEmptyGroups: true}
    rows: [[ash, 5], [elm, 0]]
  - query: >-
      SELECT COUNT(*) FROM (
        SELECT name, MIN(amount) FILTER (WHERE amount > 4), MAX(amount) FILTER (WHERE amount < 2)
        FROM (SELECT * FROM votes ORDER BY name LIMIT 9) GROUP BY name)
    options: {filteredAggregationsSkipEmptyGroups: true, useMultistageEngine: true}
    rows: [[2]]

  - {query: SET sampler='few'; SELECT COUNT(*) FROM votes, errors: [700], message: [sampler, Few]}
  - {query: SET sampler='other'; SELECT COUNT(*) FROM votes, rows: [[4]]}
  - {query: SET getCursor=true; SELECT COUNT(*) FROM votes, errors: [700], message: getCursor}
  - http: POST /query/sql?getCursor=true&numRows=1
    at: main/broker1
    body: {sql: SELECT name FROM votes}
    text: getCursor is not supported
  - http: POST /query/sql?getCursor=false
    at: main/broker1
    body: {sql: SELECT name FROM votes}
    json: {numRowsResultSet: 4}

  # By default, Pinot's single-stage parser unescapes quotes twice.
  - {query: "SELECT amount FROM votes WHERE name = 'o''''k'", rows: [[1]]}
  - {query: "SELECT amount FROM votes WHERE name = 'o''''k'", at: modern/broker1, rows: [[2]]}
  - {query: "SET useMultistageEngine=true; SELECT amount FROM votes WHERE name = 'o''''k'", rows: [[2]]}

  - {query: SET dropResults=true; SELECT name FROM votes, rows: none, response: {numRowsResultSet: 4}}
