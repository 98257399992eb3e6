# A MAP column, or one of a type from a later Pinot, harms only the queries that use it.
clusters:
  main:
    tables:
      visits: {columns: {id: INT}, rows: [[1], [2]]}
      tagged:
        schema:
          schemaName: tagged
          dimensionFieldSpecs: [{name: id, dataType: INT}]
          complexFieldSpecs: [{name: tags, dataType: MAP, fieldType: COMPLEX}]
        ingested: true
        rows: [[4]]
logical_tables:
  everything: [visits, tagged]

steps:
  - {query: SELECT * FROM tagged, errors: [700], message: Column 'tags'}
  - {query: SELECT * FROM everything, errors: [700], message: Column 'tags'}
  - {query: SELECT SUM(id) FROM everything, rows: [[7]]}

  - znode: main/PROPERTYSTORE/SCHEMAS/visits
    data:
      id: visits
      simpleFields:
        schemaJSON: >
          {"schemaName": "visits",
           "dimensionFieldSpecs": [
             {"name": "id", "dataType": "INT"},
             {"name": "visitor", "dataType": "UUID"},
             {"name": "prices", "dataType": "BIG_DECIMAL", "singleValueField": false}],
           "complexFieldSpecs": [{"name": "labels", "dataType": "MAP", "fieldType": "COMPLEX"}]}
  - query: SELECT * FROM visits
    within: 5s
    errors: [700]
    message: Column 'visitor' of table 'visits' has the type UUID
  - query: SELECT SUM(id) FROM visits
    rows: [[3]]
  - query: SELECT id FROM visits WHERE PRICES > 1
    errors: [700]
    message: Column 'prices' of table 'visits' has the type multi-value BIG_DECIMAL
  - query: SELECT labels['color'] FROM visits
    errors: [700]
    message: Column 'labels' of table 'visits' has the type MAP
  - query: SELECT labels FROM visits
    errors: [700]
    message: Column 'labels' of table 'visits' has the type MAP

  - query: SET useMultistageEngine=true; SELECT * FROM visits
    errors: [700]
    message: has the type UUID
  - query: SET useMultistageEngine=true; SELECT COUNT(labels) FROM visits
    errors: [700]
    message: has the type MAP
  - query: >
      SET useMultistageEngine=true;
      SELECT id FROM (SELECT * FROM visits) AS a WHERE EXISTS (SELECT * FROM visits b WHERE b.id > a.id)
    rows: [[1]]
