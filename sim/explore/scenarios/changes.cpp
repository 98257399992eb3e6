#include "sim/explore/scenarios/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/explore/scenarios/keyed_tables.h"

namespace cuvee::sim {
namespace {

using Actions = std::vector<Step::Action>;

class ChangeMaker {
 public:
  ChangeMaker(ShadowState& shadow, ShadowState::Table& table, Dice& dice)
      : shadow_(shadow), table_(table), dice_(dice) {}

  Actions make(ChangeKind kind) {
    if (table_.is_dropped) {
      return create();
    }
    const bool has_segments = !table_.segments.empty();
    switch (kind) {
      case ChangeKind::load:
        return {load_new()};
      case ChangeKind::refresh:
        return {has_segments ? load_again() : load_new()};
      case ChangeKind::replace:
        return {has_segments ? replace() : load_new()};
      case ChangeKind::abandon_replace:
        return has_segments ? abandon_replace() : Actions();
      case ChangeKind::drift:
        // Rows of another partition would break the rule on which primary keys rest.
        return has_segments && !table_.has_keys() ? drift() : Actions();
      case ChangeKind::delete_segment:
        return has_segments ? delete_segment() : Actions();
      case ChangeKind::rebalance:
        return rebalance();
      case ChangeKind::disable:
        return {call("PUT", fmt::format("/tables/{}/state?state={}&type={}", raw_name(),
                                        dice_.one_of({"disable", "enable"}), type()))};
      case ChangeKind::disable_server:
        return disable_server();
      case ChangeKind::drop:
        return drop();
      case ChangeKind::add_table:
        return add_table();
      case ChangeKind::redefine:
        return redefine();
      case ChangeKind::plant:
        return plant();
    }
    return {};
  }

 private:
  [[nodiscard]] std::string_view raw_name() const { return raw_table_name(table_.name); }
  [[nodiscard]] std::string_view type() const { return to_string(*table_type_of(table_.name)); }

  [[nodiscard]] HttpStep call(std::string method, std::string path, std::string body = {}) const {
    return {.method = std::move(method),
            .path = std::move(path),
            .at = node_name(table_.cluster, Role::controller),
            .body = std::move(body)};
  }

  LoadStep load_into(std::string segment) {
    const int count = dice_.between(1, 5);
    Pools fields = table_.pools;
    fields.insert(fields.end(), table_.sources.begin(), table_.sources.end());
    Batch rows = draw_rows(fields, count, dice_);
    if (table_.has_keys()) {
      rows = keep_one_partition(std::move(rows), schema_of({}, table_.pools), table_.config);
    }
    return {table_.cluster, table_.name, std::move(rows), std::move(segment)};
  }

  LoadStep load_again() { return load_into(dice_.pick(table_.segments)); }

  LoadStep load_new() {
    std::string name = segment_name(table_.name, table_.used_names.size());
    table_.used_names.insert(name);
    table_.segments.push_back(name);
    return load_into(std::move(name));
  }

  LoadStep replace() {
    std::vector<std::string> replaced = dice_.some_of(table_.segments, 40);
    if (replaced.empty()) {
      replaced.push_back(dice_.pick(table_.segments));
    }
    for (const std::string& segment : replaced) {
      std::erase(table_.segments, segment);
    }
    LoadStep load = load_new();
    load.replaces = std::move(replaced);
    return load;
  }

  /// The new segment comes online, and lineage hides it until a later replacement reverts this one.
  Actions abandon_replace() {
    const Json from = Json::array({dice_.pick(table_.segments)});
    const LoadStep load = load_new();
    table_.segments.pop_back();
    return {
        call("POST", fmt::format("/segments/{}/startReplaceSegments?type={}", raw_name(), type()),
             dump_json({{"segmentsFrom", from}, {"segmentsTo", Json::array({load.segment})}})),
        load};
  }

  Actions drift() {
    LoadStep load = load_again();
    const std::vector<std::string> servers = shadow_.nodes(Role::server, table_.cluster);
    load.only = dice_.pick(servers);
    return {load};
  }

  Actions delete_segment() {
    const std::string segment = dice_.pick(table_.segments);
    std::erase(table_.segments, segment);
    return {call("DELETE", fmt::format("/segments/{}/{}", table_.name, segment))};
  }

  Actions rebalance() {
    const std::vector<std::string> all = shadow_.nodes(Role::server, table_.cluster);
    std::vector<std::string> servers = dice_.some_of(all, 60);
    const int replicas =
        dice_.between(1, static_cast<int>((servers.empty() ? all : servers).size()));
    return {RebalanceStep{table_.cluster, table_.name, std::move(servers), replicas}};
  }

  Actions disable_server() {
    const int number = dice_.between(1, shadow_.cluster(table_.cluster).servers);
    const std::string path =
        fmt::format("/instances/Server_{}-server{}_8098/state?state=", table_.cluster, number);
    Actions actions = {call("PUT", path + "disable")};
    if (dice_.percent(50)) {
      actions.emplace_back(WaitStep{dice_.span(1ms, 2s)});
      actions.emplace_back(call("PUT", path + "enable"));
    }
    return actions;
  }

  Actions create() {
    table_.is_dropped = false;
    // A schema's JSON groups its columns by kind, and a saved load lists its cells in that order.
    std::multimap<FieldKind, ColumnPool> by_kind;
    for (const ColumnPool& pool : table_.pools) {
      by_kind.emplace(pool.field.kind, pool);
    }
    std::ranges::transform(by_kind, table_.pools.begin(), [](auto& entry) { return entry.second; });
    Schema schema = schema_of(std::string(raw_name()), table_.pools);
    schema.column_based_null_handling = shadow_.has_column_based_nulls;
    return {call("POST", "/schemas", to_json_text(schema)),
            call("POST", "/tables", dump_json(table_.config)), load_new()};
  }

  /// A controller keeps a table that one of its logical tables names, so those go first.
  Actions drop() {
    Actions actions;
    for (ShadowState::Logical& logical : shadow_.logical_tables) {
      std::vector<std::string> rest = logical.members;
      if (std::erase(rest, table_.name) > 0) {
        actions.emplace_back(define(logical.name, rest));
      }
    }
    actions.emplace_back(call("DELETE", fmt::format("/tables/{}?type={}", raw_name(), type())));
    table_.is_dropped = true;
    table_.segments.clear();
    return actions;
  }

  /// A copy of the table, under its own name in another cluster, or under a new name.
  Actions add_table() {
    const std::vector<std::string> clusters = shadow_.clusters_with_servers();
    ShadowState::Table added{.cluster = dice_.pick(clusters),
                             .name = table_.name,
                             .pools = table_.pools,
                             .config = table_.config,
                             .sources = table_.sources};
    if (std::ranges::any_of(shadow_.tables, [&](const ShadowState::Table& other) {
          return other.cluster == added.cluster && raw_table_name(other.name) == raw_name();
        })) {
      added.name = fmt::format("{}_{}_{}", raw_name(), shadow_.tables.size(), type());
    }
    added.config["tableName"] = added.name;
    added.config["segmentsConfig"]["replication"] = "1";
    Actions actions = ChangeMaker(shadow_, added, dice_).create();
    for (ShadowState::Logical& logical : shadow_.logical_tables) {
      if (added.name != table_.name && std::ranges::count(logical.members, table_.name) > 0) {
        logical.members.push_back(added.name);
        actions.emplace_back(define(logical.name, logical.members));
      }
    }
    shadow_.tables.push_back(std::move(added));  // Last, since table_ may move.
    return actions;
  }

  /// Puts a logical table with those members, or deletes it if there are none.
  HttpStep define(const std::string& name, const std::vector<std::string>& members) {
    if (members.empty()) {
      return call("DELETE", "/logicalTables/" + name);
    }
    const auto config = draw_logical_config(name, members, table_.cluster, shadow_, dice_);
    return call("PUT", "/logicalTables/" + name, dump_json(config.to_json()));
  }

  Actions redefine() {
    if (shadow_.logical_tables.empty()) {
      return {};
    }
    const ShadowState::Logical& logical = dice_.pick(shadow_.logical_tables);
    HttpStep request = define(logical.name, dice_.some_of(logical.members, 75));
    if (request.method == "DELETE" || dice_.percent(70)) {
      return {request};
    }
    request.method = "POST";
    request.path = "/logicalTables";
    return {define(logical.name, {}), request};
  }

  Actions plant() {
    const std::string segment = segment_name(table_.name, 0);
    const std::string path = dice_.one_of<std::string>(
        {"IDEALSTATES/" + table_.name, "EXTERNALVIEW/" + table_.name,
         "PROPERTYSTORE/CONFIGS/TABLE/" + table_.name,
         "PROPERTYSTORE/SEGMENT_LINEAGE/" + table_.name,
         fmt::format("PROPERTYSTORE/SEGMENTS/{}/{}", table_.name, segment),
         fmt::format("PROPERTYSTORE/SCHEMAS/{}", raw_name()), "IDEALSTATES/stray_OFFLINE",
         "PROPERTYSTORE/LOGICAL/TABLE/stray"});
    return {ZnodeStep{table_.cluster, path,
                      dice_.one_of({"not json", "", R"({"id": "cut sho)", "[1, 2]"})}};
  }

  ShadowState& shadow_;
  ShadowState::Table& table_;
  Dice& dice_;
};

}  // namespace

std::vector<Step::Action> draw_change(ChangeKind kind, std::size_t table, ShadowState& shadow,
                                      Dice& dice) {
  return ChangeMaker(shadow, shadow.tables[table], dice).make(kind);
}

LogicalTableConfig draw_logical_config(const std::string& name,
                                       const std::vector<std::string>& members,
                                       const std::string& cluster, const ShadowState& shadow,
                                       Dice& dice) {
  LogicalTableConfig config{.name = name};
  LogicalTableConfig::TimeBoundary boundary;
  for (const std::string& member : members) {
    const bool is_local = std::ranges::any_of(shadow.tables, [&](const ShadowState::Table& table) {
      return table.cluster == cluster && table.name == member && !table.is_dropped;
    });
    config.members[member] = {!is_local || dice.percent(50)};
    const bool is_offline = table_type_of(member) == TableType::offline;
    std::string& reference = is_offline ? config.offline_reference : config.realtime_reference;
    reference = reference.empty() || is_local ? member : reference;
    if (is_offline && (boundary.included_tables.empty() || dice.percent(70))) {
      boundary.included_tables.push_back(member);
    }
  }
  if (config.is_hybrid()) {
    config.time_boundary = std::move(boundary);
  }
  return config;
}

}  // namespace cuvee::sim
