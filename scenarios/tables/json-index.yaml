# As in Pinot, JSON_MATCH needs a JSON index. A table with no `table_config` is taken to have one.
clusters:
  main:
    tables:
      indexed:
        columns: {wine: JSON, note: JSON}
        table_config: {tableIndexConfig: {jsonIndexColumns: [wine]}}
        rows:
          - [{grapes: [{name: merlot, share: 80}, {name: malbec, share: 20}]}, {}]
          - [{grapes: [{name: malbec, share: 100}]}, {}]
      plain:
        columns: {note: JSON}
        rows: [[{stars: 5}], [{stars: 3}]]

steps:
  # Both conditions must hold of the same element.
  - query: >
      SELECT COUNT(*) FROM indexed
      WHERE JSON_MATCH(wine, '"$.grapes[*].name" = ''malbec'' AND "$.grapes[*].share" > 50')
    rows: [[1]]
  - query: SELECT COUNT(*) FROM indexed WHERE JSON_MATCH(note, '"$.stars" = 5')
    errors: [200]
    message: "Cannot apply JSON_MATCH on column: note without json index"
  - query: SELECT COUNT(*) FROM plain WHERE JSON_MATCH(note, '"$.stars" = 5')
    rows: [[1]]
