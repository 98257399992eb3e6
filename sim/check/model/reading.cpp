#include "sim/check/model/reading.h"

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

Source make_source(const History& history, const std::string& cluster, const std::string& table) {
  static const TableHistory never_made(std::make_shared<ServerStanding>());
  const auto& tables = history_of(history, cluster).tables;
  const auto found = tables.find(table);
  return {cluster, table, found == tables.end() ? &never_made : &found->second};
}

std::optional<TableType> type_in_any_case(const std::string& name) {
  const std::size_t underscore = name.rfind('_');
  return underscore == std::string::npos ? std::nullopt
                                         : parse_table_type(name.substr(underscore + 1));
}

/// A name means the table that is spelt so. While there is none, it means those in another case.
class ReadingFinder {
 public:
  ReadingFinder(const History& history, const BrokerFacts& broker, const Intent& intent,
                Window window)
      : history_(history), broker_(broker), intent_(intent), window_(window) {
    if (only_) {
      name_.resize(name_.rfind('_'));
    }
  }

  void add_logical() {
    if (!add_versions_of(name_)) {
      for (const std::string& name : other_spellings(logical_tables(), name_)) {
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

  std::vector<Reading> take() && { return std::move(readings_); }

 private:
  [[nodiscard]] const SpeltMap<Timeline<std::optional<LogicalTableConfig>>>& logical_tables()
      const {
    return history_of(history_, broker_.cluster).logical_tables;
  }

  /// Says whether that logical table stood all through the window.
  bool add_versions_of(const std::string& name) {
    const auto found = logical_tables().find(name);
    if (found == logical_tables().end()) {
      return false;
    }
    const auto versions = found->second.during(window_.from, window_.until);
    const std::size_t before = readings_.size();
    for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
      if (version->value) {
        readings_.push_back(read_logical(*version->value));
      }
    }
    return readings_.size() - before == versions.size();
  }

  [[nodiscard]] Reading read_logical(const LogicalTableConfig& logical) const {
    Reading reading{.logical = &logical, .is_hybrid = logical.is_hybrid() && !only_};
    for (const auto& [table, member] : logical.members) {
      const bool is_everywhere = intent_.asks_remotes && member.multi_cluster;
      reading.is_federated = reading.is_federated || is_everywhere;
      if (only_ && table_type_of(table) != only_) {
        continue;
      }
      const auto add = [&](const std::string& cluster) {
        reading.sources.emplace_back(make_source(history_, cluster, table)).sets_boundary =
            logical.time_boundary &&
            std::ranges::count(logical.time_boundary->included_tables, table) > 0;
      };
      add(broker_.cluster);
      if (is_everywhere) {
        std::ranges::for_each(broker_.remotes, add);
      }
    }
    return reading;
  }

  /// A reading for each way in which the offline and the realtime table may have been present.
  /// Says whether one of them stood all through the window.
  bool add_halves_of(const std::string& cluster, const std::string& name) {
    std::vector<Source> halves;
    for (const TableType type : {TableType::offline, TableType::realtime}) {
      if (only_.value_or(type) == type) {
        halves.push_back(make_source(history_, cluster, with_table_type(name, type)));
        halves.back().sets_boundary = type == TableType::offline;
        halves.back().counts_replicas = intent_.counts_replicas;
      }
    }
    const auto may_have = [&](unsigned present) {  // A bit for each half.
      for (Source& half : halves) {
        half.presence = present % 2 == 1 ? Source::Presence::present : Source::Presence::absent;
        present /= 2;
      }
      return std::ranges::all_of(halves, [&](const Source& half) { return is_possible(half); });
    };
    for (unsigned present = 1; present < 1U << halves.size(); ++present) {
      if (may_have(present)) {
        readings_.push_back({.sources = halves, .is_hybrid = std::popcount(present) == 2});
      }
    }
    return !may_have(0);
  }

  [[nodiscard]] bool is_possible(const Source& source) const {
    return std::ranges::any_of(source.history->moments().during(window_.from, window_.until),
                               [&](const auto& moment) { return source.suits(moment.value); });
  }

  const History& history_;
  const BrokerFacts& broker_;
  const Intent& intent_;
  Window window_;
  std::string name_ = intent_.full_table();  ///< Without its type.
  std::optional<TableType> only_ = type_in_any_case(name_);
  std::vector<Reading> readings_;
};

}  // namespace

bool Reading::includes(std::string_view cluster, std::string_view table) const {
  return std::ranges::any_of(sources, [&](const Source& source) {
    return source.cluster == cluster && source.table == table &&
           source.presence != Source::Presence::absent;
  });
}

std::vector<Reading> find_readings(const History& history, const BrokerFacts& broker,
                                   const Intent& intent, Window window) {
  ReadingFinder finder(history, broker, intent, window);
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
