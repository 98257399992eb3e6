# The paths that only brokers serve.
/query/sql:
  post: &post
    tags: [Queries]
    summary: Ask a broker
    parameters: [{$ref: "#/components/parameters/statusForErrors"}]
    requestBody: {$ref: "#/components/requestBodies/Query"}
    responses: &answer
      200: {$ref: "#/components/responses/Answer"}
      default: &refusal {$ref: "#/components/responses/Refusal"}
  get: &get
    tags: [Queries]
    summary: Ask a broker, with the options in the SQL
    parameters:
      - $ref: "#/components/parameters/sql"
      - $ref: "#/components/parameters/trace"
      - $ref: "#/components/parameters/statusForErrors"
    responses: *answer
/query:
  post: {<<: *post, summary: Ask a broker in the multi-stage dialect}
  get: {<<: *get, summary: "Ask a broker in the multi-stage dialect, with the options in the SQL"}
/query/{id}:
  delete:
    tags: [Running queries]
    summary: Cancel one of a broker's queries
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}, description: Its requestId.}
      - {name: client, in: query, schema: {type: boolean}, description: The id is a clientQueryId.}
      - $ref: "#/components/parameters/timeoutMs"
      - $ref: "#/components/parameters/verbose"
    responses: &text {200: {$ref: "#/components/responses/Text"}, default: *refusal}

/uptime:
  get: {tags: [Broker status], summary: Seconds since it started, responses: *text}
/start-time:
  get: {tags: [Broker status], summary: When it started, responses: *text}
/metrics:
  get: {tags: [Broker status], summary: Its metrics in Prometheus's format, responses: *text}
/debug/routingTable/{table}:
  get:
    tags: [Broker status]
    summary: The segments of a local physical table, by server
    parameters: &table [{$ref: "#/components/parameters/table"}]
    responses: &json {200: {$ref: "#/components/responses/Json"}, default: *refusal}
/debug/routingTable/sql:
  get:
    tags: [Broker status]
    summary: The segments of a query's table, by server
    parameters: [{name: query, in: query, required: true, schema: {type: string}}]
    responses: *json
/debug/timeBoundary/{table}:
  get:
    tags: [Broker status]
    summary: A hybrid table's time boundary
    parameters: *table
    responses: *json
