#include "broker/wire/broker_response.h"

#include <fmt/core.h>

#include "broker/base/json.h"
#include "broker/data/json_writer.h"

namespace cuvee {

namespace {

/// Counters come from the network, so a sum must not overflow.
std::int64_t wrapping_sum(std::int64_t left, std::int64_t right) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) +
                                   static_cast<std::uint64_t>(right));
}

std::int64_t total_cpu_ns(const ResourceUsage& usage) {
  return wrapping_sum(wrapping_sum(usage.thread_cpu_ns, usage.system_cpu_ns),
                      usage.serialization_cpu_ns);
}

std::int64_t total_memory_bytes(const ResourceUsage& usage) {
  return wrapping_sum(usage.thread_memory_bytes, usage.serialization_memory_bytes);
}

/// Visits each field after the result table in Pinot's order, for both the writer and the reader.
/// `stored` gets the fields that the struct holds, and `derived` gets those that follow from it, as
/// JSON text.
void visit_response(auto& response, const auto& stored, const auto& derived) {
  auto& counts = response.statistics;
  derived("numRowsResultSet",
          std::to_string(response.rows ? response.rows->row_count() : response.dropped_row_count));
  derived("partialResult", response.is_partial() ? "true" : "false");
  stored("exceptions", response.errors);
  stored("numGroupsLimitReached", counts.groups_limit_reached);
  stored("numGroupsWarningLimitReached", counts.groups_warning_limit_reached);
  if (auto& stages = response.multi_stage) {
    stored("numGroups", stages->groups);
    stored("maxRowsInJoinReached", stages->join_limit_reached);
    stored("maxRowsInJoin", stages->max_rows_in_join);
    stored("maxRowsInWindowReached", stages->window_limit_reached);
    stored("maxRowsInWindow", stages->max_rows_in_window);
  }
  stored("timeUsedMs", response.time_used_ms);
  if (auto& stages = response.multi_stage) {
    derived("stageStats", stages->stage_stats_json);
    stored("maxRowsInOperator", stages->max_rows_in_operator);
  }
  stored("requestId", response.request_id);
  stored("clientRequestId", response.client_request_id);
  stored("brokerId", response.broker_id);
  stored("numDocsScanned", counts.docs_scanned);
  stored("totalDocs", counts.total_docs);
  stored("numEntriesScannedInFilter", counts.entries_scanned_in_filter);
  stored("numEntriesScannedPostFilter", counts.entries_scanned_post_filter);
  stored("numServersQueried", counts.servers_queried);
  stored("numServersResponded", counts.servers_responded);
  stored("numSegmentsQueried", counts.segments_queried);
  stored("numSegmentsProcessed", counts.segments_processed);
  stored("numSegmentsMatched", counts.segments_matched);
  stored("numConsumingSegmentsQueried", counts.consuming_segments_queried);
  stored("numConsumingSegmentsProcessed", counts.consuming_segments_processed);
  stored("numConsumingSegmentsMatched", counts.consuming_segments_matched);
  stored("minConsumingFreshnessTimeMs", counts.min_consuming_freshness_ms);
  stored("numSegmentsPrunedByBroker", counts.segments_pruned_by_broker);
  stored("numSegmentsPrunedByServer", counts.segments_pruned_by_server);
  stored("numSegmentsPrunedInvalid", counts.segments_pruned_invalid);
  stored("numSegmentsPrunedByLimit", counts.segments_pruned_by_limit);
  stored("numSegmentsPrunedByValue", counts.segments_pruned_by_value);
  stored("brokerReduceTimeMs", counts.reduce_time_ms);
  stored("offlineThreadCpuTimeNs", counts.offline.thread_cpu_ns);
  stored("realtimeThreadCpuTimeNs", counts.realtime.thread_cpu_ns);
  stored("offlineSystemActivitiesCpuTimeNs", counts.offline.system_cpu_ns);
  stored("realtimeSystemActivitiesCpuTimeNs", counts.realtime.system_cpu_ns);
  stored("offlineResponseSerializationCpuTimeNs", counts.offline.serialization_cpu_ns);
  stored("realtimeResponseSerializationCpuTimeNs", counts.realtime.serialization_cpu_ns);
  derived("offlineTotalCpuTimeNs", std::to_string(total_cpu_ns(counts.offline)));
  derived("realtimeTotalCpuTimeNs", std::to_string(total_cpu_ns(counts.realtime)));
  stored("explainPlanNumEmptyFilterSegments", counts.explain_empty_filter_segments);
  stored("explainPlanNumMatchAllFilterSegments", counts.explain_match_all_filter_segments);
  stored("traceInfo", response.trace_info);
  stored("tablesQueried", response.tables_queried);
  stored("offlineThreadMemAllocatedBytes", counts.offline.thread_memory_bytes);
  stored("realtimeThreadMemAllocatedBytes", counts.realtime.thread_memory_bytes);
  stored("offlineResponseSerMemAllocatedBytes", counts.offline.serialization_memory_bytes);
  stored("realtimeResponseSerMemAllocatedBytes", counts.realtime.serialization_memory_bytes);
  derived("offlineTotalMemAllocatedBytes", std::to_string(total_memory_bytes(counts.offline)));
  derived("realtimeTotalMemAllocatedBytes", std::to_string(total_memory_bytes(counts.realtime)));
  derived("pools", counts.servers_queried > 0 ? "[-1]" : "[]");  // -1 is "in no pool".
  derived("rlsFiltersApplied", "false");
  stored("groupsTrimmed", counts.groups_trimmed);
}

void write_response_field(JsonWriter& out, std::int64_t number) { out.number(number); }

void write_response_field(JsonWriter& out, bool flag) { out.boolean(flag); }

void write_response_field(JsonWriter& out, const std::optional<std::string>& text) {
  text ? out.string(*text) : out.raw("null");
}

void write_response_field(JsonWriter& out, const std::vector<std::string>& texts) {
  out.strings(texts);
}

void write_response_field(JsonWriter& out, const std::map<std::string, std::string>& texts) {
  out.open('{');
  for (const auto& [key, text] : texts) {
    out.key(key).string(text);
  }
  out.close('}');
}

void write_response_field(JsonWriter& out, const std::vector<QueryError>& errors) {
  out.open('[');
  for (const QueryError& error : errors) {
    out.open('{');
    out.key("message").string(error.message);
    out.key("errorCode").number(to_number(error.code));
    out.close('}');
  }
  out.close(']');
}

void write_result_table(JsonWriter& out, const Batch& batch) {
  out.open('{');
  out.key("dataSchema").open('{');
  out.key("columnNames").strings(batch.names);
  out.key("columnDataTypes").open('[');
  for (const Column& column : batch.columns) {
    out.string(to_string(column.type()));
  }
  out.close(']');
  out.close('}');
  out.key("rows").rows(batch);
  out.close('}');
}

// The readers leave wrong shapes to nlohmann, whose exceptions parse_broker_response catches.

void read_response_field(const Json& json, auto& field) { json.get_to(field); }

void read_response_field(const Json& json, std::optional<std::string>& text) {
  text = json.get<std::string>();
}

void read_response_field(const Json& json, std::vector<QueryError>& errors) {
  for (const Json& error : json) {
    errors.push_back({static_cast<ErrorCode>(error.at("errorCode").get<std::int32_t>()),
                      error.contains("message") && error["message"].is_string()
                          ? error["message"].get<std::string>()
                          : std::string()});
  }
}

Result<Value> read_result_cell(const Json& json, Type type) {
  if (json.is_null()) {
    return Value::null(type);
  }
  if (is_array(type) && json.is_array()) {
    std::vector<Value> elements;
    for (const Json& element : json) {
      if (element.is_null()) {
        return invalid("an array has a null element");
      }
      CUVEE_ASSIGN(elements.emplace_back(), read_result_cell(element, element_type(type)));
    }
    return Value::array(type, std::move(elements));
  }
  return parse_value(type, json.is_string() ? json.get<std::string>() : dump_json(json));
}

/// The type that a column's JSON cells show. A number that is not finite is a string, so numbers
/// outrank strings.
Type type_shown(const Json& rows, std::size_t column) {
  Type type = Type::string;
  for (const Json& row : rows) {
    const Json& cell = row.at(column);
    if (cell.is_number_float() || cell.is_boolean()) {
      return cell.is_boolean() ? Type::boolean : Type::float64;
    }
    type = cell.is_number() ? Type::int64 : type;
  }
  return type;
}

Result<Batch> read_result_table(const Json& table) {
  const Json& schema = table.at("dataSchema");
  Batch batch;
  schema.at("columnNames").get_to(batch.names);
  for (const Json& name : schema.at("columnDataTypes")) {
    const std::optional<Type> type = parse_type(name.get<std::string>());
    if (!type) {
      return invalid(fmt::format("the column type {} is not supported", dump_json(name)));
    }
    batch.columns.emplace_back(
        type == Type::object ? type_shown(table.at("rows"), batch.columns.size()) : *type);
  }
  if (batch.columns.size() != batch.names.size()) {
    return invalid("the result's names and types differ in number");
  }
  for (const Json& row : table.at("rows")) {
    if (row.size() != batch.columns.size()) {
      return invalid(fmt::format("row {} has the wrong number of cells", batch.row_count() + 1));
    }
    for (std::size_t index = 0; index < row.size(); ++index) {
      Column& column = batch.columns[index];
      CUVEE_ASSIGN(const Value value, read_result_cell(row.at(index), column.type()));
      column.append(value);
    }
  }
  return batch;
}

Result<BrokerResponse> read_broker_response(Json json) {
  if (!json.is_object()) {
    return invalid("a broker's response must be a JSON object");
  }
  BrokerResponse response;
  if (const Json& table = json["resultTable"]; !table.is_null()) {
    CUVEE_ASSIGN(response.rows, read_result_table(table));
  } else {
    response.dropped_row_count = json.value("numRowsResultSet", std::int64_t{0});
  }
  json.erase("resultTable");
  if (json.contains("stageStats")) {
    response.multi_stage = MultiStageStatistics{.stage_stats_json = dump_json(json["stageStats"])};
  }
  visit_response(
      response,
      [&](const char* key, auto& field) {
        if (const Json& value = json[key]; !value.is_null()) {
          read_response_field(value, field);
        }
        json.erase(key);
      },
      [&](const char* key, std::string_view) { json.erase(key); });
  for (const auto& [key, value] : json.items()) {
    response.extensions[key] = dump_json(value);
  }
  return response;
}

}  // namespace

void QueryStatistics::add(const Metadata& reply, bool is_realtime) {
  using Key = MetadataKey;
  ResourceUsage& usage = is_realtime ? realtime : offline;
  const std::pair<std::int64_t*, Key> sums[] = {
      {&docs_scanned, Key::docs_scanned},
      {&total_docs, Key::total_docs},
      {&entries_scanned_in_filter, Key::entries_scanned_in_filter},
      {&entries_scanned_post_filter, Key::entries_scanned_post_filter},
      {&segments_queried, Key::segments_queried},
      {&segments_processed, Key::segments_processed},
      {&segments_matched, Key::segments_matched},
      {&consuming_segments_queried, Key::consuming_segments_queried},
      {&consuming_segments_processed, Key::consuming_segments_processed},
      {&consuming_segments_matched, Key::consuming_segments_matched},
      {&segments_pruned_by_server, Key::segments_pruned_by_server},
      {&segments_pruned_invalid, Key::segments_pruned_invalid},
      {&segments_pruned_by_limit, Key::segments_pruned_by_limit},
      {&segments_pruned_by_value, Key::segments_pruned_by_value},
      {&explain_empty_filter_segments, Key::explain_empty_filter_segments},
      {&explain_match_all_filter_segments, Key::explain_match_all_filter_segments},
      {&usage.thread_cpu_ns, Key::thread_cpu_time_ns},
      {&usage.system_cpu_ns, Key::system_activities_cpu_time_ns},
      {&usage.serialization_cpu_ns, Key::response_serialization_cpu_time_ns},
      {&usage.thread_memory_bytes, Key::thread_memory_bytes},
      {&usage.serialization_memory_bytes, Key::response_serialization_memory_bytes},
  };
  for (const auto& [sum, key] : sums) {
    *sum = wrapping_sum(*sum, reply.number(key));
  }
  const std::int64_t freshness = reply.number(Key::min_consuming_freshness_ms);
  if (freshness > 0 &&
      (min_consuming_freshness_ms == 0 || freshness < min_consuming_freshness_ms)) {
    min_consuming_freshness_ms = freshness;
  }
  groups_limit_reached |= reply.flag(Key::groups_limit_reached);
  groups_warning_limit_reached |= reply.flag(Key::groups_warning_limit_reached);
  groups_trimmed |= reply.flag(Key::groups_trimmed);
}

bool BrokerResponse::is_partial() const {
  return !errors.empty() || statistics.groups_limit_reached ||
         (multi_stage && multi_stage->join_limit_reached);
}

std::string to_json_text(const BrokerResponse& response) {
  JsonWriter out;
  out.open('{');
  if (response.rows) {
    write_result_table(out.key("resultTable"), *response.rows);
  }
  visit_response(
      response,
      [&](std::string_view key, const auto& field) { write_response_field(out.key(key), field); },
      [&](std::string_view key, std::string_view json) { out.key(key).raw(json); });
  for (const auto& [key, json] : response.extensions) {
    out.key(key).raw(json);
  }
  out.close('}');
  return out.take();
}

Result<BrokerResponse> parse_broker_response(std::string_view json_text) {
  CUVEE_ASSIGN(Json json, parse_json(json_text));
  try {
    return read_broker_response(std::move(json));
  } catch (const Json::exception& error) {
    return invalid(fmt::format("the JSON is not a broker's response: {}", error.what()));
  }
}

}  // namespace cuvee
