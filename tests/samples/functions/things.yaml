clusters:
  main:
    servers: 2
    tables:
      things: {schema: schema.json, table_config: table.json, file: rows.jsonl, segments: 3}
