# The paths that brokers and controllers both serve.
/health:
  get:
    tags: [Cluster]
    summary: Whether the node is ready
    responses: &text
      200: {$ref: "#/components/responses/Text"}
      default: &refusal {$ref: "#/components/responses/Refusal"}
/queries:
  get:
    tags: [Running queries]
    summary: List the running queries, of a broker or of a controller's cluster
    description: Brokers need `pinot.broker.enable.query.cancellation=true`.
    responses: {200: {$ref: "#/components/responses/Json"}, default: *refusal}
/queryClient/{id}: &cancel
  delete:
    tags: [Running queries]
    summary: Cancel the queries that have this clientQueryId
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
      - $ref: "#/components/parameters/timeoutMs"
      - $ref: "#/components/parameters/verbose"
    responses: *text
/clientQuery/{id}: *cancel
