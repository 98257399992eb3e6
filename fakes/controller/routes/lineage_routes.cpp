#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "broker/base/json_fields.h"
#include "broker/base/probe.h"
#include "fakes/controller/lineage.h"
#include "fakes/controller/rest.h"
#include "fakes/controller/table_rules.h"

namespace cuvee::fakes {
namespace {

constexpr Duration replacement_wait_max = 30s;

Result<LineageEntry> read_replacement(const HttpRequest& request) {
  CUVEE_ASSIGN(const Json json, parse_json(request.body, json_values_from_peer_max));
  JsonFields fields(json);
  LineageEntry entry{.from = fields.texts("segmentsFrom"), .to = fields.texts("segmentsTo")};
  CUVEE_TRY(fields.status());
  if (entry.from.empty() && entry.to.empty()) {
    return invalid("'segmentsFrom' and 'segmentsTo' cannot both be empty");
  }
  for (const std::string& segment : entry.to) {
    CUVEE_TRY(check_name("segment", segment));
  }
  return entry;
}

bool share_a_name(const std::vector<std::string>& left, const std::vector<std::string>& right) {
  const std::set<std::string_view> names(left.begin(), left.end());
  return std::ranges::any_of(right, [&](const std::string& name) { return names.contains(name); });
}

void change_state(const Transaction& store, LineageEntry& entry, LineageState state) {
  entry.state = state;
  entry.time_ms = store.context().runtime.time_of_day().time_since_epoch().count();
}

/// Reverts the unfinished entries that conflict with the new one, if that is allowed, and returns
/// their segments.
RestResult<std::vector<std::string>> revert_conflicting(const Transaction& store, Lineage& lineage,
                                                        const LineageEntry& entry,
                                                        bool is_allowed) {
  std::vector<std::string> abandoned;
  for (auto& [id, rival] : lineage.entries) {
    if (rival.state == LineageState::in_progress &&
        (share_a_name(rival.from, entry.from) || share_a_name(rival.to, entry.to))) {
      if (!is_allowed) {
        return RestError{
            500,
            fmt::format("Failed to update the segment lineage during startReplaceSegments. "
                        "(tableName = {}, segmentsFrom = [{}], segmentsTo = [{}]) Entry {} is "
                        "in progress; forceCleanup=true reverts it.",
                        lineage.table, fmt::join(entry.from, ", "), fmt::join(entry.to, ", "), id)};
      }
      CUVEE_PROBE("controller.replacement_reverted");
      change_state(store, rival, LineageState::reverted);
      abandoned.insert(abandoned.end(), rival.to.begin(), rival.to.end());
    }
  }
  return abandoned;
}

RestStatus check_replacement(Lineage& lineage, const ResourceState& ideal,
                             const LineageEntry& entry) {
  const auto hidden = lineage.hidden_segments();
  for (const std::string& segment : entry.from) {
    if (!ideal.partitions.contains(segment) || hidden.contains(segment)) {
      return RestError{
          500, fmt::format("Segment: {} from 'segmentsFrom' does not exist in table: {}", segment,
                           ideal.resource)};
    }
  }
  for (const std::string& segment : entry.to) {
    if (ideal.partitions.contains(segment)) {
      return RestError{500, fmt::format("Segment: {} from 'segmentsTo' exists in table: {}",
                                        segment, ideal.resource)};
    }
    CUVEE_TRY(free_segment_name(lineage, ideal, segment));
  }
  return {};
}

Task<RestReply> start_replacement(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string table, typed_table_in_path(request));
  CUVEE_CO_ASSIGN(LineageEntry entry, or_refuse(400, read_replacement(request)));
  CUVEE_CO_ASSIGN(ResourceState ideal, co_await ideal_state_of(store, table));
  CUVEE_CO_ASSIGN(Lineage lineage, co_await lineage_of(store, table));
  CUVEE_CO_ASSIGN(auto abandoned, revert_conflicting(store, lineage, entry,
                                                     flag_parameter(request, "forceCleanup")));
  if (!abandoned.empty()) {
    CUVEE_CO_TRY(co_await remove_segments(store, ideal, std::move(abandoned)));
    CUVEE_CO_TRY(co_await put_ideal_state(store, ideal));
  }
  CUVEE_CO_TRY(check_replacement(lineage, ideal, entry));
  change_state(store, entry, LineageState::in_progress);
  const std::string id = random_uuid(store.context().random);
  lineage.entries.emplace(id, std::move(entry));
  store.put(store.paths().lineage(table), lineage);
  co_return json_reply({{"segmentLineageEntryId", id}});
}

/// The first of the segments that has no serving replica, or a live one that is still loading.
Task<RestResult<std::optional<std::string>>> first_not_online(ControllerContext& context,
                                                              const ResourceState& ideal,
                                                              const LineageEntry& entry) {
  Transaction reader(context);
  CUVEE_CO_ASSIGN(const auto live, co_await reader.children(context.paths.live_instance()));
  CUVEE_CO_ASSIGN(const auto view,
                  co_await reader.find<ResourceState>(context.paths.external_view(ideal.resource)));
  for (const std::string& segment : entry.to) {
    bool is_served = false;
    bool is_loading = false;
    for (const auto& [server, wanted] : ideal.partitions.find(segment)->second) {
      const ReplicaState state = view ? view->state_of(segment, server) : ReplicaState::offline;
      is_served = is_served || is_serving(state);
      is_loading = is_loading ||
                   (state == ReplicaState::offline && std::ranges::binary_search(live, server));
    }
    if (ideal.enabled && (!is_served || is_loading)) {
      co_return segment;
    }
  }
  co_return std::nullopt;
}

Task<RestReply> end_replacement(Transaction& store, const HttpRequest& request) {
  Runtime& runtime = store.context().runtime;
  CUVEE_CO_ASSIGN(const std::string table, typed_table_in_path(request));
  const std::string id = request.parameter("segmentLineageEntryId").value_or("");
  const auto failure = [&](const std::string& cause) {
    return RestError{500,
                     fmt::format("Failed to update the segment lineage during endReplaceSegments."
                                 " (tableName = {}, segmentLineageEntryId = {}) {}",
                                 table, id, cause)};
  };
  CUVEE_CO_ASSIGN(const ResourceState ideal, co_await ideal_state_of(store, table));
  CUVEE_CO_ASSIGN(Lineage lineage, co_await lineage_of(store, table));
  const auto found = lineage.entries.find(id);
  if (found == lineage.entries.end() || found->second.state == LineageState::reverted) {
    co_return failure("No such entry is in progress.");
  }
  LineageEntry& entry = found->second;
  if (entry.state == LineageState::completed) {
    co_return HttpResponse{};
  }
  for (const std::string& segment : entry.to) {
    if (!ideal.partitions.contains(segment)) {
      co_return failure(fmt::format("Segment {} has not been uploaded.", segment));
    }
  }
  const Instant deadline = runtime.now() + replacement_wait_max;
  for (Duration pause = 25ms;; pause = std::min<Duration>(pause * 2, 1s)) {
    CUVEE_CO_ASSIGN(const auto late, co_await first_not_online(store.context(), ideal, entry));
    if (!late) {
      break;
    }
    if (runtime.now() >= deadline || !co_await runtime.sleep(pause)) {
      CUVEE_PROBE("controller.replacement_never_online");
      co_return failure(fmt::format("Segment {} did not come online.", *late));
    }
  }
  change_state(store, entry, LineageState::completed);
  store.put(store.paths().lineage(table), lineage);
  co_return HttpResponse{};
}

Task<RestReply> revert_replacement(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string table, typed_table_in_path(request));
  const std::string id = request.parameter("segmentLineageEntryId").value_or("");
  CUVEE_CO_ASSIGN(Lineage lineage, co_await lineage_of(store, table));
  const auto entry = lineage.entries.find(id);
  if (entry == lineage.entries.end() || entry->second.state == LineageState::completed) {
    co_return RestError{500,
                        fmt::format("Table {} has no lineage entry {} in progress, and the fake "
                                    "cluster reverts no other",
                                    table, id)};
  }
  change_state(store, entry->second, LineageState::reverted);
  store.put(store.paths().lineage(table), lineage);
  co_return HttpResponse{};
}

Task<RestReply> show_lineage(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const std::string table, typed_table_in_path(request));
  CUVEE_CO_TRY(co_await config_of(store, table));
  CUVEE_CO_ASSIGN(const Lineage lineage, co_await lineage_of(store, table));
  Json entries = Json::object();
  for (const auto& [id, entry] : lineage.entries) {
    entries[id] = {{"state", to_string(entry.state)},
                   {"timestamp", entry.time_ms},
                   {"segmentsFrom", entry.from},
                   {"segmentsTo", entry.to}};
  }
  co_return json_reply({{"tableNameWithType", table}, {"lineageEntries", entries}});
}

}  // namespace

void add_lineage_routes(RestApi& rest) {
  rest.add("POST", "/segments/{table}/startReplaceSegments", start_replacement);
  rest.add("POST", "/segments/{table}/endReplaceSegments", end_replacement);
  rest.add("POST", "/segments/{table}/revertReplaceSegments", revert_replacement);
  rest.add("GET", "/segments/{table}/lineage", show_lineage);
}

}  // namespace cuvee::fakes
