# A table's expressionOverrideMap replaces parts of its single-stage queries.
clusters:
  main:
    tables:
      shops:
        columns: {id: INT, city: STRING, code: STRING, price: LONG}
        rows: [[1, Oslo, no, 100], [2, Lima, pe, 200], [3, Lima, pe, 300]]
        table_config:
          query:
            expressionOverrideMap:
              avg(id): min(price)
              lower(city): code
              upper(CITY): code
              id = 7: id = 1
              max(id): max(absent)
              broken(: id
      hourly:
        columns: {id: INT, hits: LONG}
        rows: [[1, 10], [2, 20]]
        table_config: {query: {expressionOverrideMap: {count(*): sum(hits)}}}
      # Only the offline half has filled in its derived column.
      visits_OFFLINE:
        columns: &visits {day: INT, city: STRING, folded: STRING}
        time_column: day
        rows: [[20000, Oslo, stored], [20001, Lima, stored]]
        table_config:
          query: {expressionOverrideMap: {lower(city): folded, count(*): max(day), upper(city): day}}
      visits_REALTIME:
        columns: *visits
        time_column: day
        rows: [[20001, Lima, unset]]
logical_tables:
  all_shops: [shops]

steps:
  - {query: SELECT AVG(id) FROM shops, columns: [min(price)], rows: [[100]]}
  - query: SELECT LOWER(City), COUNT(*) FROM shops WHERE lower(city) <> 'no' GROUP BY lower(city)
    columns: [code, count(*)]
    rows: [[pe, 2]]
  - {query: SELECT city FROM shops WHERE id = 7, rows: [[Oslo]]}
  # A key in another case than the schema's matches nothing.
  - {query: SELECT upper(CITY) FROM shops WHERE id = 1, rows: [[OSLO]]}
  - {query: SELECT MAX(id) FROM shops, errors: [200], message: [expressionOverrideMap, absent]}

  # The COUNT of a value is not COUNT(*), although both count every row.
  - {query: SELECT COUNT(*) FROM hourly, rows: [[30]]}
  - {query: "SELECT COUNT(id), COUNT(1) FROM hourly", rows: [[2, 2]]}
  - {query: "SELECT COUNT(*), COUNT(id) FROM hourly", errors: [700], message: expressionOverrideMap}
  - {query: "SET enableNullHandling=true; SELECT COUNT(*), COUNT(id) FROM hourly", rows: [[30, 2]]}

  # Pinot applies no map to a multi-stage query, or to a logical table.
  - {query: SET useMultistageEngine=true; SELECT AVG(id) FROM shops, rows: [[2]]}
  - {query: SELECT AVG(id) FROM all_shops, rows: [[2]]}

  - {query: "SELECT day, lower(city) FROM visits ORDER BY day", rows: [[20000, stored], [20001, lima]]}
  - {query: "SELECT day FROM visits WHERE lower(city) IN ('stored', 'lima')", rows: [[20000], [20001]]}
  - {query: SELECT COUNT(*) FROM visits, errors: [700], message: [visits_OFFLINE, count(*)]}
  - {query: SELECT upper(city) FROM visits, errors: [700], message: expressionOverrideMap}
