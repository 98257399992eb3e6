#include "fakes/controller/records.h"

#include <fmt/core.h>

#include <memory>

#include "broker/base/containers.h"
#include "broker/base/error_prefix.h"
#include "broker/data/date_time_format.h"
#include "broker/helix/instance.h"
#include "broker/helix/resource_state.h"
#include "broker/http/http.h"
#include "fakes/ingestion/partitioning.h"

namespace cuvee::fakes {
namespace {

Record state_model(std::string_view name) {
  Record model;
  model.id = name;
  model.simple_fields = {{"INITIAL_STATE", "OFFLINE"}};
  model.map_fields = {{"DROPPED.meta", {{"count", "-1"}}},
                      {"OFFLINE.meta", {{"count", "-1"}}},
                      {"OFFLINE.next", {{"DROPPED", "DROPPED"}, {"ONLINE", "ONLINE"}}},
                      {"ONLINE.meta", {{"count", "R"}}},
                      {"ONLINE.next", {{"DROPPED", "DROPPED"}, {"OFFLINE", "OFFLINE"}}}};
  model.list_fields = {{"STATE_PRIORITY_LIST", {"ONLINE", "OFFLINE", "DROPPED"}},
                       {"STATE_TRANSITION_PRIORITYLIST",
                        {"ONLINE-OFFLINE", "ONLINE-DROPPED", "OFFLINE-ONLINE", "OFFLINE-DROPPED"}}};
  return model;
}

Status read_time_range(const TableConfig& table, const Segment& segment,
                       SegmentMetadata& metadata) {
  const Field* field = segment.schema.find(table.time_column);
  const std::optional<std::size_t> position = segment.rows.find(table.time_column);
  if (field == nullptr || !position) {
    return invalid("the segment lacks it");
  }
  const Column& times = segment.rows.columns[*position];
  std::optional<std::size_t> first;
  std::optional<std::size_t> last;
  bool has_nulls = false;
  for (std::size_t row = 0; row < times.size(); ++row) {
    has_nulls = has_nulls || times.is_null(row);
    if (!times.is_null(row)) {
      first = first && compare_rows(times, *first, times, row) <= 0 ? first : row;
      last = last && compare_rows(times, *last, times, row) >= 0 ? last : row;
    }
  }
  if (!first) {
    return {};
  }
  // Whatever its format says, a TIMESTAMP holds milliseconds.
  const bool is_timestamp = field->type == Type::timestamp;
  CUVEE_ASSIGN(const auto format,
               DateTimeFormat::parse(is_timestamp ? "TIMESTAMP" : field->format));
  const auto milliseconds_at = [&](std::size_t row) {
    return format.to_milliseconds(is_timestamp ? std::to_string(times.integer(row))
                                               : to_string(times.value(row)));
  };
  // A null reads as the column's default, which may lie anywhere, so no broker must prune by it.
  if (!has_nulls) {
    CUVEE_ASSIGN(metadata.start_time_ms, milliseconds_at(*first));
  }
  CUVEE_ASSIGN(metadata.end_time_ms, milliseconds_at(*last));
  return {};
}

Status read_partitions(const TableConfig& table, const Segment& segment, PackedSegment& packed) {
  const bool has_keys = table.is_upsert || table.is_dedup;
  packed.partition = has_keys ? std::optional<std::int64_t>(0) : std::nullopt;
  // check_table() lets an unknown partition function pass only where partitions change no answer.
  const auto found = Partitioning::of(table);
  const std::optional<Partitioning> partitioning = found ? *found : std::nullopt;
  if (!partitioning) {
    return {};
  }
  CUVEE_ASSIGN(const auto partitions, partitioning->split(segment.schema, segment.rows));
  std::vector<std::int64_t> numbers = keys_of(partitions);
  if (has_keys && partitions.size() > 1) {
    return invalid(
        fmt::format("A segment of table {} must hold one partition of column '{}', but its rows "
                    "are in partitions {}",
                    table.name, partitioning->column, dump_json(numbers)));
  }
  if (table.keeps_partitions_whole && partitions.size() == 1) {
    packed.partition = partitions.begin()->first;
  }
  packed.metadata.partitions = {{.column = partitioning->column,
                                 .numbers = std::move(numbers),
                                 .function = partitioning->function_name,
                                 .partition_count = partitioning->function.count()}};
  return {};
}

}  // namespace

std::vector<std::pair<std::string, std::string>> empty_cluster(const ControllerSettings& settings,
                                                               const StringMap& cluster_config) {
  const ClusterPaths paths(settings.cluster);
  std::vector<std::pair<std::string, std::string>> znodes;
  for (const char* folder : {"",
                             "CONFIGS",
                             "CONFIGS/CLUSTER",
                             "CONFIGS/PARTICIPANT",
                             "CONFIGS/RESOURCE",
                             "CONTROLLER",
                             "CONTROLLER/ERRORS",
                             "CONTROLLER/HISTORY",
                             "CONTROLLER/MESSAGES",
                             "CONTROLLER/STATUSUPDATES",
                             "EXTERNALVIEW",
                             "IDEALSTATES",
                             "INSTANCES",
                             "LIVEINSTANCES",
                             "PROPERTYSTORE",
                             "PROPERTYSTORE/CONFIGS",
                             "PROPERTYSTORE/CONFIGS/CLUSTER",
                             "PROPERTYSTORE/CONFIGS/DATABASE",
                             "PROPERTYSTORE/CONFIGS/TABLE",
                             "PROPERTYSTORE/LOGICAL",
                             "PROPERTYSTORE/LOGICAL/TABLE",
                             "PROPERTYSTORE/SCHEMAS",
                             "PROPERTYSTORE/SEGMENTS",
                             "PROPERTYSTORE/SEGMENT_LINEAGE",
                             "STATEMODELDEFS"}) {
    znodes.emplace_back(paths.at(folder), "");
  }
  Record config{.id = settings.cluster, .simple_fields = cluster_config};
  config.simple_fields.insert({{"allowParticipantAutoJoin", "true"},
                               {"default.hyperloglog.log2m", "8"},
                               {"enable.case.insensitive", "true"},
                               {"pinot.broker.enable.query.limit.override", "true"}});
  znodes.emplace_back(paths.cluster_config(), encode_record(config));

  const std::string_view model = state_model_of(broker_resource);
  znodes.emplace_back(paths.at("STATEMODELDEFS", model), encode_record(state_model(model)));
  const auto controller = InstanceConfig::create(InstanceType::controller, settings.address);
  znodes.emplace_back(paths.instance_config(controller.id), encode_record(controller.to_record()));
  znodes.emplace_back(paths.ideal_state(broker_resource),
                      encode_record(ResourceState::create(broker_resource, 0).to_record()));
  return znodes;
}

Result<PackedSegment> describe_segment(const TableConfig& table, const Segment& segment,
                                       std::string blob) {
  SegmentMetadata metadata;
  metadata.total_docs = segment.rows.row_count();
  metadata.crc = segment_crc(blob);
  metadata.size_bytes = blob.size();
  if (!table.time_column.empty()) {
    CUVEE_TRY(prefixed(read_time_range(table, segment, metadata),
                       "Time column '{}' of table {}: ", table.time_column, table.name));
  }
  PackedSegment packed{std::make_shared<const std::string>(std::move(blob)), std::move(metadata)};
  CUVEE_TRY(read_partitions(table, segment, packed));
  return packed;
}

void stamp_segment(SegmentMetadata& metadata, const ControllerDisk::Key& key,
                   const Address& controller, TimeOfDay now) {
  metadata.name = key.segment;
  metadata.creation_time_ms = metadata.push_time_ms = now.time_since_epoch().count();
  metadata.download_url = fmt::format("http://{}/segments/{}/{}?crc={}", to_string(controller),
                                      url_encode(key.table), url_encode(key.segment), key.crc);
  if (table_type_of(key.table) == TableType::realtime) {
    metadata.realtime_status = "UPLOADED";
  }
}

}  // namespace cuvee::fakes
