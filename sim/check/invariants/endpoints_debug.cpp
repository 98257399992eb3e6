#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "broker/base/text.h"
#include "broker/data/date_time_format.h"
#include "sim/check/invariants/endpoints.h"
#include "sim/check/model/cluster_picture.h"

namespace cuvee::sim::check {
namespace {

/// What a debug endpoint must say of the physical table that it is asked about.
class RouteJudge {
 public:
  RouteJudge(const MentionReader& reader, const CurrentRecords& records)
      : reader_(reader), picture_{records, reader.broker.cluster} {}

  /// Finds the halves that the broker serves under that name. Fails if there is no telling.
  Status find(const std::string& name) {
    const ClusterHistory& cluster = reader_.history.at(reader_.broker.cluster);
    if (cluster.logical_tables.contains(name)) {
      return invalid("a logical table may hide a physical one");
    }
    CUVEE_ASSIGN(const std::vector<PicturedServer> servers, picture_.servers());
    for (const PicturedServer& server : servers) {
      if (server.config.enabled && !server.config.queries_disabled &&
          !server.config.shutdown_in_progress) {
        routable_.insert(server.config.id);
      }
    }
    bool is_served = true;
    for (const std::string& half : picture_.table_names()) {
      if (half == name || raw_table_name(half) == name) {
        CUVEE_ASSIGN(PicturedTable table, picture_.table(half));
        CUVEE_ASSIGN(const bool serves_it,
                     picture_.is_served_by(reader_.broker, half, table.config.broker_tenant));
        is_served = is_served && serves_it;
        if (!table.ideal_state.enabled) {
          return invalid("a disabled table may have routes or none");
        }
        halves_.push_back(std::move(table));
      }
    }
    halves_.resize(is_served ? halves_.size() : 0);
    return {};
  }

  [[nodiscard]] bool has_table() const { return !halves_.empty(); }

  /// `is_by_table` says whether the reply lists each half apart.
  [[nodiscard]] std::optional<std::string> check_routes(const Json& reply, bool is_by_table) const {
    std::multiset<std::string> due;
    std::multiset<std::string> listed;
    std::set<std::pair<std::string, std::string>> replicas;
    std::vector<Json> lists = {is_by_table ? Json::object() : reply};
    bool may_lack_some = false;
    for (const PicturedTable& half : halves_) {
      // A partition is left out whole if no server has all of it.
      may_lack_some = may_lack_some || half.config.keeps_partitions_whole;
      lists.push_back(is_by_table ? reply.value(half.config.name, Json::object()) : Json::object());
      for (const auto& [segment, wanted] : half.ideal_state.partitions) {
        const std::vector<std::string> servers = online_servers(half, segment);
        may_lack_some = may_lack_some || half.metadata.at(segment).total_docs == 0;
        for (const std::string& server : servers) {
          replicas.emplace(server, segment);
        }
        if (!servers.empty()) {
          due.insert(segment);
        }
      }
    }
    for (const Json& list : lists) {
      for (const auto& [server, segments] : list.items()) {
        for (const Json& segment : segments) {
          const std::string name = segment.is_string() ? segment.get<std::string>() : "";
          if (!replicas.contains({server, name})) {
            return fmt::format("it routes {} to {}, where that is not online", name, server);
          }
          listed.insert(name);
        }
      }
    }
    if (may_lack_some ? !std::ranges::includes(due, listed) : due != listed) {
      return fmt::format("it routes {} segments, and {} are online", listed.size(), due.size());
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::string> check_boundary(int status, const Json& reply) const {
    if (halves_.size() < 2) {
      return status == 200 ? std::optional("it gives a boundary to a table that is not hybrid")
                           : std::nullopt;
    }
    const std::optional<std::string> due = due_boundary();
    const Json expected = {{"timeColumn", halves_[0].config.time_column},
                           {"timeValue", due.value_or("")}};
    if (due && reply != expected) {
      return fmt::format("it does not give the boundary {}", dump_json(expected));
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::vector<std::string> online_servers(const PicturedTable& half,
                                                        const std::string& segment) const {
    std::vector<std::string> servers;
    for (const auto& [server, wanted] : half.ideal_state.partitions.at(segment)) {
      if (is_serving(wanted) && is_serving(half.external_view.state_of(segment, server)) &&
          routable_.contains(server)) {
        servers.push_back(server);
      }
    }
    return servers;
  }

  /// Gives nothing unless every offline segment is online and has a time.
  [[nodiscard]] std::optional<std::string> due_boundary() const {
    const PicturedTable& offline = halves_[0];
    const auto& schemas = reader_.history.at(reader_.broker.cluster).schemas;
    const Field* field = schemas.find(raw_table_name(offline.config.name))
                             ->second.latest()
                             ->find(offline.config.time_column);
    std::optional<std::int64_t> latest;
    for (const auto& [segment, wanted] : offline.ideal_state.partitions) {
      const SegmentMetadata& metadata = offline.metadata.at(segment);
      if (online_servers(offline, segment).empty() || !metadata.end_time_ms ||
          metadata.total_docs == 0) {
        return std::nullopt;
      }
      latest = std::max(latest, metadata.end_time_ms);
    }
    const Result<DateTimeFormat> format =
        field != nullptr ? DateTimeFormat::of_cells(*field) : invalid("no time column");
    if (!format || !latest || offline.config.keeps_partitions_whole ||
        halves_[1].config.time_column != offline.config.time_column) {
      return std::nullopt;
    }
    const Duration period = offline.config.pushed_hourly && !format->is_in_days() ? 1h : 24h;
    const std::int64_t instant =
        offline.ideal_state.time_boundary_ms.value_or(*latest - to_milliseconds(period));
    return field->type == Type::timestamp ? reader_.broker.zone.format(instant)
                                          : format->from_milliseconds(instant);
  }

  const MentionReader& reader_;
  ClusterPicture picture_;
  std::set<std::string> routable_;
  std::vector<PicturedTable> halves_;  ///< The offline half comes first.
};

}  // namespace

std::optional<std::string> check_debug_reply(const MentionReader& reader,
                                             const CurrentRecords& records, const CallRecord& call,
                                             int status, std::string_view body) {
  const std::optional<TableMention> table = call.debugged_table(reader);
  RouteJudge judge(reader, records);
  if ((status != 200 && status != 404) || !table || table->spellings.size() != 1 ||
      !records.is_known(call.call.node, reader.broker.cluster, call.sent) ||
      table_type_of(to_upper(table->name)) != table_type_of(table->name) ||
      !judge.find(table->spellings[0])) {
    return std::nullopt;
  }
  const Result<Json> reply = parse_json(body);
  if (!reply || !reply->is_object()) {
    return "its reply is no JSON object";
  }
  const std::vector<std::string> path = call.path();
  if (path[1] == "timeBoundary") {
    return judge.check_boundary(status, *reply);
  }
  if (judge.has_table() != (status == 200)) {
    return fmt::format("it gets HTTP {}, although the broker {} {}", status,
                       judge.has_table() ? "serves" : "does not serve", table->name);
  }
  return status == 200 ? judge.check_routes(*reply, path[2] != "sql") : std::nullopt;
}

}  // namespace cuvee::sim::check
