# The paths of the control API.
/status:
  get:
    tags: [Control]
    summary: The nodes, their addresses, and the faults in force
    responses:
      200:
        description: How things stand.
        content:
          application/json:
            schema:
              type: object
              properties:
                variables: {type: object, additionalProperties: {type: string}}
                faults: {type: array, items: {type: string}}
                nodes:
                  type: array
                  items:
                    type: object
                    properties:
                      name: {type: string}
                      address: {type: string}
                      state: {type: string, enum: [ready, not ready, paused, down]}
/steps:
  post:
    tags: [Control]
    summary: Run steps of the scenario format, in order, until one fails
    requestBody:
      required: true
      content:
        application/json: &steps
          schema: {oneOf: [{type: object}, {type: array, items: {type: object}}]}
          example: [{fault: crash west/server1 for 10s}]
        application/yaml: *steps
    responses: &ran
      200: &report
        description: Every step passed.
        content:
          application/json:
            schema:
              type: object
              properties:
                error: {type: string}
                steps:
                  type: array
                  items:
                    type: object
                    properties: {passed: {type: boolean}, status: {type: integer}, response: {}}
      400: {description: It cannot be read. `error` says why.}
      409: {description: A reset has ended it.}
      422: {<<: *report, description: A step failed.}
/load:
  post:
    tags: [Control]
    summary: Add a file's rows to a table, as a segment
    parameters:
      - {name: table, in: query, required: true, schema: {type: string},
         description: "`[cluster/]table`"}
      - {name: segment, in: query, schema: {type: string},
         description: Its name. An existing one is refreshed.}
      - {name: name, in: query, schema: {type: string}, description: The file's name.}
    requestBody:
      required: true
      description: CSV, JSON or JSON Lines, gzipped or not.
      content:
        application/octet-stream:
          schema: {type: string, format: binary}
    responses: *ran
/reset:
  post:
    tags: [Control]
    summary: End all faults and return to the file's data
    requestBody:
      required: true
      description: It is not read, but a POST needs a Content-Type.
      content:
        application/json: {schema: {type: object}, example: {}}
    responses:
      200: {description: Every node is ready again.}
      default: {$ref: "#/components/responses/Refusal"}
/openapi.json:
  get:
    tags: [Control]
    summary: This description
    responses:
      200: {description: OpenAPI 3.0., content: {application/json: {schema: {type: object}}}}
