#include "sim/check/reading.h"

#include <algorithm>

#include "broker/protocol/text.h"
#include "sim/check/shard_call.h"

namespace cuvee::sim::check {
namespace {

/// Prefers the exact name. Null if there is none.
template <class T>
const std::pair<const std::string, T>* find_in_any_case(const SpeltMap<T>& entries,
                                                        const std::string& name) {
  auto found = entries.find(name);
  if (found == entries.end()) {
    found = entries.lower_bound(SpellingOrder::AnyCase{name});
  }
  return found != entries.end() && equals_ignoring_case(found->first, name) ? &*found : nullptr;
}

const ClusterHistory& history_of(const History& history, const std::string& cluster) {
  static const ClusterHistory unknown;
  const auto found = history.find(cluster);
  return found == history.end() ? unknown : found->second;
}

Source make_source(const History& history, const std::string& cluster, const std::string& table) {
  static const TableHistory never_made;
  const auto& tables = history_of(history, cluster).tables;
  const auto found = tables.find(table);
  return {cluster, table, found == tables.end() ? &never_made : &found->second};
}

std::optional<TableType> type_in_any_case(const std::string& name) {
  const std::size_t underscore = name.rfind('_');
  return underscore == std::string::npos ? std::nullopt
                                         : parse_table_type(name.substr(underscore + 1));
}

Reading read_logical(const History& history, const BrokerFacts& broker, const Intent& intent,
                     const LogicalTableConfig& logical, std::optional<TableType> only) {
  Reading reading{.logical = &logical, .is_hybrid = logical.is_hybrid() && !only};
  for (const auto& [table, member] : logical.members) {
    const bool is_everywhere = intent.asks_remotes && member.multi_cluster;
    reading.is_federated = reading.is_federated || is_everywhere;
    if (only && table_type_of(table) != only) {
      continue;
    }
    std::vector<std::string> clusters = {broker.cluster};
    if (is_everywhere) {
      clusters.insert(clusters.end(), broker.remotes.begin(), broker.remotes.end());
    }
    for (const std::string& cluster : clusters) {
      reading.sources.emplace_back(make_source(history, cluster, table)).sets_boundary =
          logical.time_boundary &&
          std::ranges::count(logical.time_boundary->included_tables, table) > 0;
    }
  }
  return reading;
}

void add_physical_readings(const History& history, const std::string& cluster,
                           const std::string& name, std::optional<TableType> only,
                           bool counts_replicas, std::vector<Reading>& readings) {
  const auto half = [&](TableType type, Source::Presence presence) {
    const std::string table = with_table_type(name, type);
    const auto* found = find_in_any_case(history_of(history, cluster).tables, table);
    Source source = make_source(history, cluster, found != nullptr ? found->first : table);
    source.presence = presence;
    source.counts_replicas = counts_replicas;
    source.sets_boundary = type == TableType::offline;
    return source;
  };
  using enum Source::Presence;
  using enum TableType;
  if (only) {
    readings.push_back({.sources = {half(*only, present)}});
    return;
  }
  readings.push_back({.sources = {half(offline, present), half(realtime, absent)}});
  readings.push_back({.sources = {half(offline, absent), half(realtime, present)}});
  readings.push_back(
      {.sources = {half(offline, present), half(realtime, present)}, .is_hybrid = true});
}

bool is_possible(const Source& source, Window window) {
  return std::ranges::any_of(
      source.history->moments().during(window.from, window.until), [&](const auto& moment) {
        return source.presence == Source::Presence::any ||
               moment.value.exists == (source.presence == Source::Presence::present);
      });
}

}  // namespace

bool Reading::includes(std::string_view cluster, std::string_view table) const {
  return std::ranges::any_of(sources, [&](const Source& source) {
    return source.cluster == cluster && source.table == table &&
           source.presence != Source::Presence::absent;
  });
}

std::vector<Reading> find_readings(const History& history, const BrokerFacts& broker,
                                   const Intent& intent, Window window) {
  std::string name = intent.full_table();
  const std::optional<TableType> only = type_in_any_case(name);
  if (only) {
    name.resize(name.rfind('_'));
  }
  std::vector<Reading> readings;
  const std::optional<ShardCall> call = ShardCall::from_name(intent.table);
  if (const auto* found =
          find_in_any_case(history_of(history, broker.cluster).logical_tables, name);
      found != nullptr && !call && intent.shard.empty()) {
    const auto versions = found->second.during(window.from, window.until);
    for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
      if (version->value) {
        readings.push_back(read_logical(history, broker, intent, *version->value, only));
      }
    }
  }
  for (const std::string& cluster :
       call ? broker.shard_lists.at(call->list).clusters
            : std::vector{intent.shard.empty() ? broker.cluster : intent.shard}) {
    add_physical_readings(history, cluster, name, only, intent.counts_replicas, readings);
  }
  std::erase_if(readings, [&](const Reading& reading) {
    return !std::ranges::all_of(reading.sources,
                                [&](const Source& source) { return is_possible(source, window); });
  });
  return readings;
}

std::vector<const Schema*> find_schemas(const History& history, const BrokerFacts& broker,
                                        const Reading& reading, Window window) {
  std::vector<const Schema*> schemas;
  // Says whether the table had a schema all through the window.
  const auto add = [&](const std::string& cluster, std::string_view table) {
    const auto& known = history_of(history, cluster).schemas;
    const auto found = known.find(raw_table_name(table));
    if (found == known.end()) {
      return false;
    }
    const auto versions = found->second.during(window.from, window.until);
    const std::size_t before = schemas.size();
    for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
      if (version->value) {
        schemas.push_back(&*version->value);
      }
    }
    return schemas.size() - before == versions.size();
  };
  if (reading.logical != nullptr && add(broker.cluster, reading.logical->name)) {
    return schemas;
  }
  for (const Source& source : reading.sources) {
    add(source.cluster, source.table);
  }
  return schemas;
}

}  // namespace cuvee::sim::check
