#include "sim/check/model/resolution.h"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

#include "broker/base/text.h"
#include "sim/check/record/shard_call.h"

namespace cuvee::sim::check {
namespace {

/// The names among `entries` that differ from `name` in case alone.
template <class T>
std::vector<std::string> other_spellings(const SpeltMap<T>& entries, const std::string& name) {
  std::vector<std::string> names;
  for (auto entry = entries.lower_bound(SpellingOrder::AnyCase{name});
       entry != entries.end() && equals_ignoring_case(entry->first, name); ++entry) {
    if (entry->first != name) {
      names.push_back(entry->first);
    }
  }
  return names;
}

const ClusterHistory& history_of(const History& history, const std::string& cluster) {
  static const ClusterHistory unknown;
  const auto found = history.find(cluster);
  return found == history.end() ? unknown : found->second;
}

SourceTable make_source(const History& history, const std::string& cluster,
                        const std::string& table) {
  static const TableHistory never_made(std::make_shared<ServerStatus>());
  const auto& tables = history_of(history, cluster).tables;
  const auto found = tables.find(table);
  return {cluster, table, found == tables.end() ? &never_made : &found->second};
}

/// Visits each version that the named record had within the window, newest first. Says whether the
/// record existed all through the window.
bool visit_versions(const auto& records, std::string_view name, TimeWindow window,
                    const auto& visit) {
  const auto found = records.find(name);
  if (found == records.end()) {
    return false;
  }
  const auto versions = found->second.during(window.from, window.until);
  for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
    if (version->value) {
      visit(*version->value);
    }
  }
  return std::ranges::all_of(versions, [](const auto& entry) { return entry.value.has_value(); });
}

std::optional<TableType> type_in_any_case(const std::string& name) {
  const std::size_t underscore = name.rfind('_');
  return underscore == std::string::npos ? std::nullopt
                                         : parse_table_type(name.substr(underscore + 1));
}

/// A name resolves to the table that is spelt exactly so. While there is none, it resolves to the
/// tables that differ from it in case.
class TableResolver {
 public:
  TableResolver(const History& history, const BrokerFacts& broker, const Intent& intent,
                TimeWindow window)
      : history_(history), broker_(broker), intent_(intent), window_(window) {
    if (only_) {
      name_.resize(name_.rfind('_'));
    }
  }

  void add_logical() {
    if (!add_versions_of(name_)) {
      for (const std::string& name : other_spellings(logical_tables_, name_)) {
        add_versions_of(name);
      }
    }
  }

  void add_physical(const std::string& cluster) {
    if (add_halves_of(cluster, name_)) {
      return;
    }
    std::set<std::string> names;
    for (const TableType type : {TableType::offline, TableType::realtime}) {
      for (const std::string& table :
           other_spellings(history_of(history_, cluster).tables, with_table_type(name_, type))) {
        names.emplace(raw_table_name(table));
      }
    }
    for (const std::string& name : names) {
      add_halves_of(cluster, name);
    }
  }

  std::vector<Resolution> take() && { return std::move(resolutions_); }

 private:
  /// Says whether that logical table stood all through the window.
  bool add_versions_of(const std::string& name) {
    return visit_versions(logical_tables_, name, window_, [&](const LogicalTableConfig& logical) {
      resolutions_.push_back(read_logical(logical));
    });
  }

  [[nodiscard]] Resolution read_logical(const LogicalTableConfig& logical) const {
    Resolution resolution{.logical = &logical, .is_hybrid = logical.is_hybrid() && !only_};
    for (const auto& [table, member] : logical.members) {
      const bool is_everywhere = intent_.asks_remotes && member.multi_cluster;
      resolution.is_federated = resolution.is_federated || is_everywhere;
      if (only_ && table_type_of(table) != only_) {
        continue;
      }
      const auto add = [&](const std::string& cluster) {
        resolution.sources.emplace_back(make_source(history_, cluster, table)).sets_boundary =
            logical.time_boundary &&
            std::ranges::count(logical.time_boundary->included_tables, table) > 0;
      };
      add(broker_.cluster);
      if (is_everywhere) {
        std::ranges::for_each(broker_.remotes, add);
      }
    }
    return resolution;
  }

  /// Adds a resolution for each way in which the offline and the realtime table may have been
  /// present. Says whether one of the two existed all through the window.
  bool add_halves_of(const std::string& cluster, const std::string& name) {
    std::vector<SourceTable> halves;
    for (const TableType type : {TableType::offline, TableType::realtime}) {
      if (only_.value_or(type) == type) {
        halves.push_back(make_source(history_, cluster, with_table_type(name, type)));
        halves.back().sets_boundary = type == TableType::offline;
        halves.back().counts_replicas = intent_.counts_replicas;
      }
    }
    const auto may_have = [&](unsigned present) {  // A bit for each half.
      for (SourceTable& half : halves) {
        half.presence =
            present % 2 == 1 ? SourceTable::Presence::present : SourceTable::Presence::absent;
        present /= 2;
      }
      return std::ranges::all_of(halves,
                                 [&](const SourceTable& half) { return is_possible(half); });
    };
    for (unsigned present = 1; present < 1U << halves.size(); ++present) {
      if (may_have(present)) {
        resolutions_.push_back({.sources = halves, .is_hybrid = std::popcount(present) == 2});
      }
    }
    return !may_have(0);
  }

  [[nodiscard]] bool is_possible(const SourceTable& source) const {
    return std::ranges::any_of(source.history->moments().during(window_.from, window_.until),
                               [&](const auto& moment) { return source.suits(moment.value); });
  }

  const History& history_;
  const BrokerFacts& broker_;
  const Intent& intent_;
  TimeWindow window_;
  const SpeltMap<Timeline<std::optional<LogicalTableConfig>>>& logical_tables_ =
      history_of(history_, broker_.cluster).logical_tables;
  std::string name_ = intent_.full_table();  ///< Without its type.
  std::optional<TableType> only_ = type_in_any_case(name_);
  std::vector<Resolution> resolutions_;
};

}  // namespace

bool Resolution::includes(std::string_view cluster, std::string_view table) const {
  return std::ranges::any_of(sources, [&](const SourceTable& source) {
    return source.cluster == cluster && source.table == table &&
           source.presence != SourceTable::Presence::absent;
  });
}

std::vector<Resolution> resolve_table(const History& history, const BrokerFacts& broker,
                                      const Intent& intent, TimeWindow window) {
  TableResolver finder(history, broker, intent, window);
  if (const std::optional<ShardCall> call = ShardCall::from_name(intent.table)) {
    for (const std::string& cluster : broker.shard_lists.at(call->list).clusters) {
      finder.add_physical(cluster);
    }
  } else if (!intent.shard.empty()) {
    finder.add_physical(intent.shard);
  } else {
    finder.add_logical();
    finder.add_physical(broker.cluster);
  }
  return std::move(finder).take();
}

std::vector<const Schema*> find_schemas(const History& history, const BrokerFacts& broker,
                                        const Resolution& resolution, TimeWindow window) {
  std::vector<const Schema*> schemas;
  // Says whether the table had a schema all through the window.
  const auto add = [&](const std::string& cluster, std::string_view table) {
    return visit_versions(history_of(history, cluster).schemas, raw_table_name(table), window,
                          [&](const Schema& schema) { schemas.push_back(&schema); });
  };
  if (resolution.logical != nullptr && add(broker.cluster, resolution.logical->name)) {
    return schemas;
  }
  for (const SourceTable& source : resolution.sources) {
    add(source.cluster, source.table);
  }
  return schemas;
}

std::vector<WantedTable> find_wanted(const History& history, const BrokerFacts& broker,
                                     const Intent& intent, Instant moment) {
  std::vector<Intent> leaves;
  if (intent.shape == Intent::Shape::one_table) {
    leaves.push_back(intent);
  } else if (intent.shape == Intent::Shape::stages) {
    for (const std::string& table : intent.tables) {
      leaves.push_back(intent.on_table(table));
    }
  }
  std::vector<WantedTable> wanted;
  for (const Intent& leaf : leaves) {
    const std::vector<Resolution> resolutions =
        resolve_table(history, broker, leaf, {moment, moment});
    for (const SourceTable& source :
         resolutions.empty() ? std::vector<SourceTable>() : resolutions[0].sources) {
      WantedTable& table = wanted.emplace_back(WantedTable{source.cluster, source.table});
      const TableMoment& then = source.history->moments().during(moment, moment).back().value;
      for (const auto& [segment, status] : then.segments) {
        if (then.exists && status.counts) {
          table.segments.push_back(segment);
        }
      }
    }
  }
  return wanted;
}

}  // namespace cuvee::sim::check
