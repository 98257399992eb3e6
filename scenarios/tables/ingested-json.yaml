# What Pinot's ingestion makes of JSON, and of fields whose names differ in case alone.
clusters:
  main:
    tables:
      documents:
        columns: {id: INT, body: JSON}
        rows:
          - [1, '{"b": 1, "a": [1.0, 100.000, 0.00000012, -0], "b": "\u00e9\/\u001f"}']
          - [2, {price: 1.0}]
      events:
        columns: {id: INT, kind: STRING, size: LONG, city: STRING}
        table_config:
          ingestionConfig:
            transformConfigs:
              - {columnName: kind, transformFunction: "jsonPathString(payload, '$.a', 'none')"}
              - {columnName: size, transformFunction: "jsonPathLong(payload, '$.a', -1)"}
              - {columnName: city, transformFunction: lower(CITY)}
        rows:
          - {id: 1, payload: '{"a": 1.50}', CITY: OSLO}
          - {id: 2, payload: '{"a": "1.5"}', CITY: OSLO, city: Bergen}
          - {id: 3, payload: not json, City: OSLO}
          - {id: 4}
steps:
  - query: SELECT body FROM documents ORDER BY id
    rows: [['{"b":"é/\u001F","a":[1,1E+2,1.2E-7,0]}'], ['{"price":1.0}']]
  - query: SELECT kind, size, city FROM events ORDER BY id
    rows: [["1.5", 1, oslo], ["1.5", -1, Bergen], [none, -1, "null"], [none, -1, "null"]]
