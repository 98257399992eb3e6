# Clusters of three releases give one answer. What an older server cannot give is refused by name.
clusters:
  new:
    tables:
      events_new:
        columns: &columns {kind: STRING, name: STRING, size: LONG}
        rows: [[a, Oslo, 1]]
  old:
    config: {cuvee.server.version: 1.4.0}
    tables:
      events_old:
        columns: *columns
        rows: [[a, oslo, 9007199254740993], [b, Bern, 9007199254740995], [c, null, null]]
        segments: 2
        table_config: {tableIndexConfig: {nullHandlingEnabled: true}}
  oldest:
    config: {cuvee.server.version: 1.2.0}
    tables:
      events_oldest:
        columns: *columns
        rows: [[a, OSLO, -9007199254740993], [b, Zug, 2]]
logical_tables:
  events: [events_new, events_old, events_oldest]
defaults:
  options: {enableMultiClusterRouting: true, enableNullHandling: true}

steps:
  - query: >
      SET useMultistageEngine=true;
      SELECT kind, SUM(size), MIN(size), MAX(size), MIN(name), MAX(name) FROM events GROUP BY kind
    rows:
      - [a, 1, -9007199254740993, 9007199254740993, OSLO, oslo]
      - [b, 9007199254740997, 2, 9007199254740995, Bern, Zug]
      - [c, null, null, null, null, null]
  - query: >
      SELECT sumLong(size), sumPrecision(size), maxLong(size) FILTER (WHERE kind = 'c'),
        maxString(name) FILTER (WHERE kind = 'b') FROM events
    rows: [[9007199254740998, "9007199254740998", null, Zug]]

  - query: SELECT name FROM events WHERE REGEXP_LIKE(name, 'zug|^O')
    rows: [[Oslo], [OSLO]]
  - query: SELECT name FROM events WHERE REGEXP_LIKE(name, '^os', 'i')
    rows: [[Oslo], [oslo], [OSLO]]
  - query: SELECT name FROM events WHERE name LIKE 'os%'
    rows: [[Oslo], [oslo], [OSLO]]
  - query: SELECT REGEXP_LIKE(name, 'slo'), COUNT(*) FROM events WHERE kind = 'a' GROUP BY 1
    rows: [[true, 2], [false, 1]]
  - query: SELECT regexpExtract(name, '[a-z]+') FROM events WHERE kind = 'a'
    rows: [[slo], [oslo], [""]]

  - query: SELECT $partitionId FROM events
    rows: none
    errors: [700]
    message: Column $partitionId needs servers of Pinot 1.5
  - query: SELECT sha224(toUtf8(name)) FROM events
    rows: none
    errors: [700]
    message: Function sha224 needs servers of Pinot 1.4
  - query: SELECT regexpExtract(name, '[0-9]', 0, NULL) FROM events
    rows: none
    errors: [700]
    message: NULL as its default needs servers of Pinot 1.4
  # Only the servers that are asked matter.
  - query: SELECT length(sha224(toUtf8(name))) FROM events WHERE $clusterName <> 'oldest' AND size > 1
    rows: [[56], [56]]
