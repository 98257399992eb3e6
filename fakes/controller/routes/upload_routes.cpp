#include <fmt/core.h>

#include <algorithm>

#include "broker/base/error_prefix.h"
#include "broker/base/json_fields.h"
#include "broker/base/probe.h"
#include "broker/base/text.h"
#include "broker/data/date_time_format.h"
#include "fakes/controller/assignment.h"
#include "fakes/controller/lineage.h"
#include "fakes/controller/records.h"
#include "fakes/controller/rest.h"
#include "fakes/controller/storage.h"
#include "fakes/controller/table_rules.h"
#include "fakes/rows/row_file.h"

namespace cuvee::fakes {
namespace {

/// The assumed size of a row, for the estimate of rows that offload() takes.
constexpr std::size_t bytes_a_row = 64;
/// Pinot ingests times from 1971 to 2071.
constexpr std::int64_t ingested_time_min_ms = 31'536'000'000;
constexpr std::int64_t ingested_time_max_ms = 3'187'296'000'000;

/// Stores the blob first, and then the metadata and the ideal state in one write, so that no server
/// is assigned a segment that it cannot download.
Task<RestReply> register_segment(Transaction& store, ControllerDisk::Key key,
                                 PackedSegment packed) {
  ControllerContext& context = store.context();
  const ClusterPaths& paths = store.paths();
  CUVEE_CO_ASSIGN(const TableConfig config, co_await config_of(store, key.table));
  CUVEE_CO_ASSIGN(ResourceState ideal, co_await ideal_state_of(store, key.table));
  CUVEE_CO_ASSIGN(Lineage lineage, co_await lineage_of(store, key.table));
  CUVEE_CO_ASSIGN(const auto stored, co_await store.read(paths.segment(key.table, key.segment)));
  if (const RestStatus room = co_await check_storage(store, config, key, std::ssize(*packed.blob));
      !room) {
    // An attempt that met a conflict may have left the blob behind.
    if (const auto old = decode_as<SegmentMetadata>(stored.value_or(""));
        room.error().status == 403 && (!old || old->crc != key.crc)) {
      context.disk.segments.erase(key);
    }
    co_return room.error();
  }
  CUVEE_CO_ASSIGN(const bool was_hidden, free_segment_name(lineage, ideal, key.segment));
  if (was_hidden) {
    store.put(paths.lineage(key.table), lineage);
  }

  SegmentMetadata& metadata = packed.metadata;
  TimeOfDay pushed = context.runtime.time_of_day();
  if (TimeOfDay& last = context.disk.last_keyed_push; config.is_upsert || config.is_dedup) {
    last = pushed = pushed < last ? last + 1ms : pushed;
  }
  stamp_segment(metadata, key, context.settings.address, pushed);
  if (const auto old = decode_as<SegmentMetadata>(stored.value_or(""))) {
    CUVEE_PROBE("controller.segment_refreshed");
    metadata.refresh_time_ms = std::exchange(metadata.push_time_ms, old->push_time_ms);
    if (old->crc && old->crc != key.crc) {
      store.after_commit(
          [&context, old_key = ControllerDisk::Key{key.table, key.segment, *old->crc}] {
            context.disk.segments.erase(old_key);
          });
    }
  }
  store.put(paths.segment(key.table, key.segment), metadata);

  if (!ideal.partitions.contains(key.segment)) {
    CUVEE_CO_ASSIGN(const auto instances, co_await all_instances(store));
    CUVEE_CO_ASSIGN(const auto servers,
                    or_refuse(500, servers_for(config, instances, context.settings.servers)));
    CUVEE_CO_TRY(or_refuse(
        400, assign_segment(ideal, key.segment, packed.partition, servers, config.replication)));
    CUVEE_CO_TRY(co_await put_ideal_state(store, std::move(ideal)));
  } else {
    CUVEE_CO_TRY(or_refuse(400, assign_segment(ideal, key.segment, packed.partition, {}, 0)));
  }
  context.disk.segments[key] = packed.blob;
  store.after_commit([&context, key] {
    context.runtime.mark({EventKind::controller_upload, key.table + " " + key.segment});
  });
  co_return HttpResponse{};
}

/// Builds the segment off the loop, and registers it in a transaction of its own, so that a
/// conflict does not build it twice.
Task<RestStatus> load_segment(ControllerContext& context, ControllerDisk::Key key, std::size_t size,
                              std::function<Result<PackedSegment>()> pack) {
  CUVEE_CO_TRY(or_refuse(400, check_name("segment", key.segment)));
  CUVEE_CO_ASSIGN(auto outcome, or_refuse(503, co_await context.runtime.offload(
                                                   size / bytes_a_row, never,
                                                   [pack = std::move(pack)](const StopFlag&) {
                                                     return std::optional(pack());
                                                   })));
  CUVEE_CO_ASSIGN(const PackedSegment packed, or_refuse(400, std::move(*outcome)));
  key.crc = *packed.metadata.crc;
  CUVEE_CO_TRY(co_await transact(
      context, [&](Transaction& store) { return register_segment(store, key, packed); }));
  co_return {};
}

Task<RestReply> upload_segment(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(
      const std::string name,
      or_refuse(400, qualified_name(request, request.parameter("tableName").value_or(""))));
  CUVEE_CO_ASSIGN(const auto type, type_parameter(request, "tableType"));
  const std::string table =
      with_table_type(name, table_type_of(name).value_or(type.value_or(TableType::offline)));
  const std::string segment = request.parameter("segmentName").value_or("");
  CUVEE_CO_ASSIGN(const TableConfig config, co_await config_of(store, table));
  CUVEE_CO_ASSIGN(const std::string_view content, or_refuse(400, uploaded_content(request)));
  auto pack = [config, blob = std::string(content)]() mutable -> Result<PackedSegment> {
    const Result<Segment> decoded = decode_segment(blob);
    if (!decoded) {
      return invalid(fmt::format(
          "The fake cluster cannot read this segment ({}). It does not take Pinot's own segment "
          "files: load rows with /ingestFromFile",
          decoded.error().message));
    }
    return describe_segment(config, *decoded, std::move(blob));
  };
  CUVEE_CO_TRY(
      co_await load_segment(store.context(), {table, segment}, content.size(), std::move(pack)));
  co_return status_reply(
      fmt::format("Successfully uploaded segment: {} of table: {}", segment, table));
}

/// The options in the parameter `batchConfigMapStr`.
struct BatchOptions {
  RowOptions rows{.as_pinot_ingests = true};
  std::string segment_name;
};

Status read_batch_option(BatchOptions& options, const std::string& key, const std::string& value) {
  if (key == "inputFormat" && (to_lower(value) == "csv" || to_lower(value) == "json")) {
    options.rows.format = to_lower(value) == "csv" ? RowFormat::csv : RowFormat::json;
  } else if (key == "recordReader.prop.delimiter" && value.size() == 1) {
    options.rows.delimiter = value[0];
  } else if (key == "recordReader.prop.multiValueDelimiter" && value.size() == 1) {
    options.rows.element_delimiter = value[0];
  } else if (key == "recordReader.prop.header") {
    options.rows.header = value;
  } else if (key == "segmentNameGenerator.configs.segment.name") {
    options.segment_name = value;
  } else if (key == "inputFormat" || (key.starts_with("recordReader.") &&
                                      key != "recordReader.prop.multiValueDelimiterEnabled")) {
    return invalid(fmt::format("The fake cluster does not support '{}' = '{}'", key, value));
  }
  return {};
}

Result<BatchOptions> read_batch_options(const HttpRequest& request, const TableConfig& config) {
  const Result<Json> json = parse_json(request.parameter("batchConfigMapStr").value_or("{}"));
  if (!json || !json->is_object()) {
    return invalid("'batchConfigMapStr' must be a JSON object");
  }
  BatchOptions options;
  options.rows.bad_cells_are_null = JsonFields(config.json).flag("ingestionConfig.continueOnError");
  for (const auto& [key, value] : json->items()) {
    CUVEE_TRY(read_batch_option(options, key, JsonFields(value).text("")));
  }
  return options;
}

/// As in Pinot, a row without a time gets the present one.
Status fill_missing_times(Segment& segment, const std::string& time_column, TimeOfDay now) {
  const std::optional<std::size_t> position = segment.rows.find(time_column);
  if (!position || !segment.rows.columns[*position].has_nulls()) {
    return {};
  }
  Column& times = segment.rows.columns[*position];
  CUVEE_ASSIGN(const auto format, DateTimeFormat::parse(segment.schema.find(time_column)->format));
  CUVEE_ASSIGN(const Value present,
               parse_value(times.type(), format.from_milliseconds(now.time_since_epoch().count())));
  Column filled(times.type());
  for (std::size_t row = 0; row < times.size(); ++row) {
    filled.append(times.is_null(row) ? present : times.value(row));
  }
  times = std::move(filled);
  return {};
}

Result<PackedSegment> pack_row_file(const std::string& file, const TableConfig& config,
                                    const SchemaRecord& schema, const RowOptions& options,
                                    TimeOfDay now) {
  Segment segment{.null_handling = config.null_handling};
  CUVEE_ASSIGN(segment.schema, parse_schema(schema.json));
  CUVEE_ASSIGN(const Ingestion ingestion, Ingestion::compile(config, segment.schema, now));
  CUVEE_ASSIGN(Batch rows,
               prefixed(read_row_file(file, ingestion.input(), ingestion.row_options(options)),
                        "Caught exception while reading data: "));
  CUVEE_ASSIGN(segment.rows, ingestion.apply(std::move(rows)));
  CUVEE_TRY(fill_missing_times(segment, config.time_column, now));
  CUVEE_ASSIGN(PackedSegment packed, describe_segment(config, segment, encode_segment(segment)));
  const bool checks_times =
      JsonFields(config.json).text("ingestionConfig.segmentTimeValueCheck") != "false";
  for (const auto& time : {packed.metadata.start_time_ms, packed.metadata.end_time_ms}) {
    if (checks_times && time && (*time < ingested_time_min_ms || *time > ingested_time_max_ms)) {
      return invalid(fmt::format("Time column '{}' holds {}, which is not between 1971 and 2071",
                                 config.time_column, format_timestamp(*time)));
    }
  }
  return packed;
}

/// Makes the name `<table>_<milliseconds>`. The time is advanced past any name that is taken, so
/// that no file replaces another.
Task<RestResult<std::string>> generated_segment_name(Transaction& store, std::string table) {
  ControllerContext& context = store.context();
  while (true) {
    context.last_name_time_ms = std::max<std::int64_t>(
        context.last_name_time_ms + 1, context.runtime.time_of_day().time_since_epoch().count());
    std::string name = fmt::format("{}_{}", raw_table_name(table), context.last_name_time_ms);
    CUVEE_CO_ASSIGN(const bool is_taken, co_await store.exists(store.paths().segment(table, name)));
    if (!is_taken) {
      co_return name;
    }
  }
}

/// Returns the new segment's name.
Task<RestResult<std::string>> ingest_into(Transaction& store, const HttpRequest& request,
                                          std::string table) {
  if (!table_type_of(table)) {
    co_return RestError{400, "Must provide table name with type suffix for table: " + table};
  }
  if (table_type_of(table) == TableType::realtime) {
    co_return RestError{400, "Cannot ingest file into REALTIME table: " + table};
  }
  const RestError not_found{404, fmt::format("Table: {} not found", table)};
  CUVEE_CO_ASSIGN(const auto config,
                  co_await store.get<TableConfig>(store.paths().table_config(table), not_found));
  CUVEE_CO_ASSIGN(const auto schema, co_await store.get<SchemaRecord>(
                                         store.paths().schema(raw_table_name(table)), not_found));
  CUVEE_CO_ASSIGN(BatchOptions options, or_refuse(400, read_batch_options(request, config)));
  CUVEE_CO_ASSIGN(const std::string_view content, or_refuse(400, uploaded_content(request)));
  if (options.segment_name.empty()) {
    CUVEE_CO_ASSIGN(options.segment_name, co_await generated_segment_name(store, table));
  }
  auto pack = [file = std::string(content), config, schema, rows = options.rows,
               now = store.context().runtime.time_of_day()] {
    return pack_row_file(file, config, schema, rows, now);
  };
  CUVEE_CO_TRY(co_await load_segment(store.context(), {table, options.segment_name}, content.size(),
                                     std::move(pack)));
  co_return options.segment_name;
}

Task<RestReply> ingest_file(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(
      const std::string table,
      or_refuse(500, qualified_name(request, request.parameter("tableNameWithType").value_or(""))));
  const RestResult<std::string> segment = co_await ingest_into(store, request, table);
  if (!segment) {
    const int status = segment.error().status;
    co_return RestError{status == 403 ? status : std::max(status, 500),
                        fmt::format("Caught exception when ingesting file into table: {}. {}",
                                    table, segment.error().message)};
  }
  co_return status_reply(
      fmt::format("Successfully ingested file into table: {} as segment: {}", table, *segment));
}

}  // namespace

void add_upload_routes(RestApi& rest) {
  rest.add("POST", "/ingestFromFile", ingest_file);
  rest.add("POST", "/segments", upload_segment);
  rest.add("POST", "/v2/segments", upload_segment);
}

}  // namespace cuvee::fakes
