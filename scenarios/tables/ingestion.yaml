# Transforms fill columns from the fields of the rows given, and the filter then drops rows.
clusters:
  main:
    tables:
      visits:
        columns: {page: STRING, day: STRING, browser: STRING}
        table_config:
          ingestionConfig:
            transformConfigs:
              - {columnName: browser, transformFunction: lower(agent)}
              - {columnName: agent, transformFunction: "jsonPathString(client, '$.agent', 'none')"}
              - {columnName: day, transformFunction: "toDateTime(millis, 'yyyy-MM-dd')"}
            filterConfig: {filterFunction: "browser = 'crawler' OR startsWith(page, '/health')"}
        rows:
          - {page: /, millis: 1704164645000, client: '{"agent": "Firefox"}'}
          - {page: /, millis: 1704164645000, client: '{"agent": "Crawler"}'}
          - {page: /healthz, millis: 1704164645000, client: '{}'}
          - [/old, 2020-02-02, lynx]    # A value that is given is kept.

steps:
  - load: main/visits
    rows: [{page: /wine, millis: 1709251199999, client: '{}'}]
  - http: POST /ingestFromFile?tableNameWithType=visits_OFFLINE
    file: visits.jsonl
  - query: SELECT page, day, browser FROM visits ORDER BY day
    within: 5s
    rows:
      - [/old, 2020-02-02, lynx]
      - [/, 2024-01-02, firefox]
      - [/wine, 2024-02-29, none]
      - [/cellar, 2025-01-01, safari]

  - http: PUT /tables/visits
    body:
      tableName: visits
      tableType: OFFLINE
      segmentsConfig: {replication: "1"}
      tenants: {}
      tableIndexConfig: {}
      metadata: {}
      ingestionConfig: {filterConfig: {filterFunction: "Groovy({page == '/'}, page)"}}
    status: 400
    text: "'ingestionConfig.filterConfig': Groovy is not supported"
