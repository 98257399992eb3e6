# The paths that only controllers serve.
/sql:
  post:
    tags: [Queries]
    summary: Ask a controller, which passes it on to a broker
    requestBody: {$ref: "#/components/requestBodies/Query"}
    responses: &answer
      200: {$ref: "#/components/responses/Answer"}
      default: &refusal {$ref: "#/components/responses/Refusal"}
  get:
    tags: [Queries]
    summary: Ask a controller, in the URL
    parameters:
      - $ref: "#/components/parameters/sql"
      - {name: queryOptions, in: query, schema: {type: string}}
      - $ref: "#/components/parameters/trace"
    responses: *answer
/query/{broker}/{id}:
  delete:
    tags: [Running queries]
    summary: Cancel a query by its brokerId and requestId
    parameters:
      - {name: broker, in: path, required: true, schema: {type: string}}
      - {name: id, in: path, required: true, schema: {type: string}}
      - $ref: "#/components/parameters/timeoutMs"
      - $ref: "#/components/parameters/verbose"
    responses: {200: {$ref: "#/components/responses/Text"}, default: *refusal}

/tables:
  get:
    tags: [Tables]
    summary: List the database's tables
    parameters: [&type {$ref: "#/components/parameters/type"}]
    responses: &json {200: {$ref: "#/components/responses/Json"}, default: *refusal}
  post:
    tags: [Tables]
    summary: Create a table, whose schema must exist
    requestBody: &table_config
      required: true
      content:
        application/json:
          schema: {type: object, description: Pinot's table config.}
          example:
            tableName: orders
            tableType: OFFLINE
            segmentsConfig: {replication: "1"}
            tenants: {}
            tableIndexConfig: {}
            metadata: {}
    responses: &done {200: {$ref: "#/components/responses/Done"}, default: *refusal}
/tables/{table}:
  parameters: [&table {$ref: "#/components/parameters/table"}]
  get: {tags: [Tables], summary: Its configs, parameters: [*type], responses: *json}
  put: {tags: [Tables], summary: Replace its config, requestBody: *table_config, responses: *done}
  delete: {tags: [Tables], summary: Delete it, parameters: [*type], responses: *done}
/tables/{table}/state:
  parameters: &typed_table [*table, {$ref: "#/components/parameters/oneType"}]
  get: {tags: [Tables], summary: Whether it is enabled, responses: *json}
  put:
    tags: [Tables]
    summary: Enable or disable it
    parameters: &state
      - {name: state, in: query, required: true, schema: {type: string, enum: [enable, disable]}}
    responses: *done
/tables/{table}/schema:
  get: {tags: [Tables], summary: Its schema, parameters: [*table], responses: *json}
/tables/{table}/idealstate:
  get:
    tags: [Tables]
    summary: Where its segments should be
    parameters:
      - *table
      - &table_type {name: tableType, in: query, schema: {type: string, enum: [OFFLINE, REALTIME]}}
    responses: *json
/tables/{table}/externalview:
  get:
    tags: [Tables]
    summary: Where its segments are
    parameters: [*table, *table_type]
    responses: *json
/tables/{table}/instances:
  get: {tags: [Tables], summary: Its brokers and servers, parameters: [*table], responses: *json}
/tables/{table}/rebuildBrokerResourceFromHelixTags:
  post:
    tags: [Tables]
    summary: Give it to the brokers of its tenant. The name needs its type
    parameters: [*table]
    responses: *done
/tables/{table}/rebalance:
  parameters: *typed_table
  post:
    tags: [Tables]
    summary: Move its segments
    parameters:
      - {name: servers, in: query, schema: {type: string}, description: "Instance ids, with commas."}
      - {name: replicas, in: query, schema: {type: integer, minimum: 1}}
      - &dry_run {name: dryRun, in: query, schema: {type: boolean}, description: Change nothing.}
    responses: *json

/logicalTables:
  get:
    tags: [Logical tables]
    summary: List the database's logical tables
    responses: &names {200: {$ref: "#/components/responses/Names"}, default: *refusal}
  post:
    tags: [Logical tables]
    summary: Create a logical table
    requestBody: &logical_config
      required: true
      content:
        application/json:
          schema: {type: object, description: Pinot's logical table config.}
          example:
            tableName: coasts
            brokerTenant: DefaultTenant
            refOfflineTableName: sales_east_OFFLINE
            physicalTableConfigMap:
              sales_east_OFFLINE: {multiCluster: false}
              sales_west_OFFLINE: {multiCluster: true}
    responses: *done
/logicalTables/{table}:
  parameters: [*table]
  get: {tags: [Logical tables], summary: Its config, responses: *json}
  put:
    tags: [Logical tables]
    summary: Replace its config
    requestBody: *logical_config
    responses: *done
  delete: {tags: [Logical tables], summary: Delete it, responses: *done}

/schemas:
  get: {tags: [Schemas], summary: List the database's schemas, responses: *names}
  post:
    tags: [Schemas]
    summary: Add a schema
    parameters:
      - {name: override, in: query, schema: {type: boolean, default: true}}
      - &force {name: force, in: query, schema: {type: boolean},
                description: Take a change that is not backward compatible.}
    requestBody: &schema
      required: true
      content:
        application/json:
          schema: {type: object, description: Pinot's schema.}
          example: {schemaName: orders, dimensionFieldSpecs: [{name: item, dataType: STRING}]}
        multipart/form-data: &form
          schema: {type: object, required: [file], properties: {file: {type: string, format: binary}}}
    responses: *done
/schemas/{table}:
  parameters: [*table]
  get: {tags: [Schemas], summary: The schema, responses: *json}
  put:
    tags: [Schemas]
    summary: Replace it
    parameters: [*force]
    requestBody: *schema
    responses: *done
  delete: {tags: [Schemas], summary: Delete it, responses: *done}

/ingestFromFile:
  post:
    tags: [Segments]
    summary: Load a CSV or JSON file as a segment
    parameters:
      - {name: tableNameWithType, in: query, required: true, schema: {type: string}}
      - {name: batchConfigMapStr, in: query, schema: {type: string}, example: '{"inputFormat":"csv"}'}
    requestBody: &upload {required: true, content: {multipart/form-data: *form}}
    responses: *done
/v2/segments: &segments
  post:
    tags: [Segments]
    summary: Upload a segment in the fakes' own format
    parameters:
      - {name: tableName, in: query, required: true, schema: {type: string}}
      - *table_type
      - {name: segmentName, in: query, required: true, schema: {type: string}}
    requestBody: *upload
    responses: *done
/segments: *segments
/segments/{table}:
  get:
    tags: [Segments]
    summary: List a table's segments
    parameters: [*table, *type, {name: excludeReplacedSegments, in: query, schema: {type: boolean}}]
    responses: *json
  delete:
    tags: [Segments]
    summary: Delete the segments named, or all
    parameters:
      - *table
      - $ref: "#/components/parameters/oneType"
      - {name: segments, in: query, schema: {type: array, items: {type: string}}}
    responses: *done
/segments/{table}/{segment}:
  parameters: &segment [*table, {name: segment, in: path, required: true, schema: {type: string}}]
  get:
    tags: [Segments]
    summary: Download a segment
    responses:
      200:
        description: In the fakes' own format.
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      default: *refusal
  delete: {tags: [Segments], summary: Delete a segment, responses: *done}
/segments/{table}/{segment}/metadata:
  get: {tags: [Segments], summary: A segment's metadata, parameters: *segment, responses: *json}
/segments/{table}/startReplaceSegments:
  parameters: *typed_table
  post:
    tags: [Segments]
    summary: Begin to replace segments by ones that are yet to be uploaded
    parameters: [{name: forceCleanup, in: query, schema: {type: boolean}}]
    requestBody:
      required: true
      content:
        application/json:
          schema:
            type: object
            properties:
              segmentsFrom: {type: array, items: {type: string}}
              segmentsTo: {type: array, items: {type: string}}
    responses: *json
/segments/{table}/endReplaceSegments:
  parameters: *typed_table
  post:
    tags: [Segments]
    summary: Swap in the new segments, once they are online
    parameters: &entry
      - {name: segmentLineageEntryId, in: query, required: true, schema: {type: string}}
    responses: &empty {200: {description: It is done.}, default: *refusal}
/segments/{table}/revertReplaceSegments:
  parameters: *typed_table
  post: {tags: [Segments], summary: Give up a replacement, parameters: *entry, responses: *empty}
/segments/{table}/lineage:
  parameters: *typed_table
  get: {tags: [Segments], summary: List the replacements, responses: *json}

/databases:
  get: {tags: [Databases], summary: List the databases, responses: *names}
/databases/{database}:
  parameters: &database [{name: database, in: path, required: true, schema: {type: string}}]
  delete:
    tags: [Databases]
    summary: Delete its tables, logical tables and schemas
    parameters: [*dry_run]
    responses: *json
/databases/{database}/quotas:
  description: The Database header must name the same database.
  parameters: *database
  get: {tags: [Databases], summary: Its quotas, responses: *json}
  post:
    tags: [Databases]
    summary: Set a quota, and keep the other
    parameters:
      - &rate {name: maxQueriesPerSecond, in: query, schema: {type: number}}
      - {name: storage, in: query, schema: {type: string}, description: Such as `10M`.}
    responses: *done
/applicationQuotas:
  get: {tags: [Databases], summary: List the applications' query rates, responses: *json}
/applicationQuotas/{application}:
  parameters: [{name: application, in: path, required: true, schema: {type: string}}]
  get: {tags: [Databases], summary: An application's query rate, responses: *json}
  post: {tags: [Databases], summary: Set that rate, parameters: [*rate], responses: *done}

/cluster/info:
  get: {tags: [Cluster], summary: The cluster's name, responses: *json}
/cluster/configs:
  get: {tags: [Cluster], summary: The cluster's config, responses: *json}
/tenants:
  get: {tags: [Cluster], summary: List the tenants, responses: *json}
/instances:
  get: {tags: [Cluster], summary: List the instances, responses: *json}
/instances/{instance}:
  parameters: &instance [{name: instance, in: path, required: true, schema: {type: string}}]
  get: {tags: [Cluster], summary: An instance's config, responses: *json}
/instances/{instance}/state:
  parameters: *instance
  put: {tags: [Cluster], summary: Enable or disable it, parameters: *state, responses: *done}
/instances/{instance}/updateTags:
  parameters: *instance
  put:
    tags: [Cluster]
    summary: Replace its tags
    parameters:
      - {name: tags, in: query, required: true, schema: {type: string}}
      - {name: updateBrokerResource, in: query, schema: {type: boolean},
         description: Also give a broker the tables of its new tags.}
    responses: *done
/instances/{instance}/updateBrokerResource:
  parameters: *instance
  post: {tags: [Cluster], summary: Give a broker the tables of its tags, responses: *done}

/v2/brokers/tables:
  get:
    tags: [Finding brokers]
    summary: The brokers of each table
    parameters: [&online {name: state, in: query, schema: {type: string, enum: [ONLINE, OFFLINE]}}]
    responses: *json
/v2/brokers/tables/{table}:
  get:
    tags: [Finding brokers]
    summary: The brokers of a table
    parameters: [*table, *type, *online]
    responses: *json
/v2/brokers/tenants/{tenant}:
  get:
    tags: [Finding brokers]
    summary: The brokers of a tenant
    parameters: [{name: tenant, in: path, required: true, schema: {type: string}}, *online]
    responses: *json
/tables/livebrokers:
  get: {tags: [Finding brokers], summary: The live brokers of each table, responses: *json}
/tables/{table}/livebrokers:
  get:
    tags: [Finding brokers]
    summary: The live brokers of a table
    parameters: [*table]
    responses: *json
