# All of the description but its paths, which the files beside this one have.
openapi: 3.0.3
info:
  title: A federation served by cuvee up
  version: 1.5.1
  description: |
    The brokers and the controllers follow Apache Pinot 1.5.1. The control API is cuvee's own.
    Each path lists the nodes that serve it.

    To work in one database, press **Authorize** and give its name as `Database`.
security:
  - Database: []
  - Basic: []
  - {}
tags:
  - name: Queries
  - name: Running queries
  - name: Control
    description: Faults, loads and resets. No fault reaches this API.
  - name: Tables
  - name: Logical tables
  - name: Schemas
  - name: Segments
  - name: Databases
  - name: Cluster
  - name: Finding brokers
  - name: Broker status
components:
  securitySchemes:
    Database:
      type: apiKey
      in: header
      name: Database
      description: The database of every name that has no prefix. It is `default` when absent.
    Basic:
      type: http
      scheme: basic
      description: For brokers whose config asks for Pinot's basic authentication.
  parameters:
    table:
      {name: table, in: path, required: true, schema: {type: string},
       description: "`[database.]table[_OFFLINE|_REALTIME]`"}
    type:
      {name: type, in: query, schema: {type: string, enum: [OFFLINE, REALTIME]},
       description: Both when absent.}
    oneType:
      {name: type, in: query, schema: {type: string, enum: [OFFLINE, REALTIME]},
       description: Needed unless the table's name ends in its type.}
    sql: {name: sql, in: query, required: true, schema: {type: string}, example: SELECT 1}
    trace: {name: trace, in: query, schema: {type: boolean}}
    statusForErrors:
      {name: Pinot-Use-Http-Status-For-Errors, in: header, schema: {type: boolean},
       description: Lets the first error's code pick the HTTP status.}
    timeoutMs:
      {name: timeoutMs, in: query, schema: {type: integer, minimum: 1, default: 3000},
       description: How long to wait for other nodes.}
    verbose:
      {name: verbose, in: query, schema: {type: boolean},
       description: Also say what each server answered.}
  requestBodies:
    Query:
      required: true
      content:
        application/json:
          schema:
            type: object
            required: [sql]
            properties:
              sql: {type: string}
              queryOptions: {type: string, description: "`key=value;key=value`"}
              trace: {type: boolean}
          example: {sql: SELECT COUNT(*) FROM sales, queryOptions: enableMultiClusterRouting=true}
  responses:
    Answer:
      description: The answer. A query's errors come with this status too.
      headers:
        X-Pinot-Error-Code:
          {description: "The first error's code, or -1.", schema: {type: integer}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Answer"}
    Names:
      description: Their names.
      content:
        application/json:
          schema: {type: array, items: {type: string}}
    Json:
      description: In the shape that Pinot gives it.
      content:
        application/json:
          schema: {}
    Done:
      description: It is done.
      content:
        application/json:
          schema: {type: object, properties: {status: {type: string}}}
    Text:
      description: Plain text.
      content:
        text/plain:
          schema: {type: string}
    Refusal:
      description: It was refused, or has failed.
      content:
        application/json:
          schema: {type: object, properties: {code: {type: integer}, error: {type: string}}}
  schemas:
    Answer:
      type: object
      required: [exceptions, partialResult]
      properties:
        resultTable:
          type: object
          description: Absent if there are no rows to give.
          properties:
            dataSchema:
              type: object
              properties:
                columnNames: {type: array, items: {type: string}}
                columnDataTypes: {type: array, items: {type: string}}
            rows: {type: array, items: {type: array, items: {nullable: true}}}
        partialResult: {type: boolean, description: Whether rows may be missing.}
        exceptions:
          type: array
          items:
            type: object
            properties: {errorCode: {type: integer}, message: {type: string}}
        requestId: {type: string, nullable: true}
        clientRequestId: {type: string, nullable: true}
        brokerId: {type: string, nullable: true}
        numServersQueried: {type: integer}
        numServersResponded: {type: integer}
        numSegmentsQueried: {type: integer}
        numDocsScanned: {type: integer}
        totalDocs: {type: integer}
        numGroupsLimitReached: {type: boolean}
        timeUsedMs: {type: integer}
