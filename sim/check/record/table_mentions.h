#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/check/record/broker_settings.h"
#include "sim/check/record/history.h"
#include "sim/check/record/intent.h"
#include "sim/check/record/shard_call.h"

namespace cuvee::sim::check {

/// One place at which a request names a table.
struct TableMention {
  /// The name as written, with its database unless that is the default one.
  std::string name;
  std::optional<ShardCall> call = {};
  /// The names under which the broker may ask for the caller's permission: as the catalog spells
  /// the table, with a type if the request names one half. Empty if there is no telling.
  std::vector<std::string> spellings = {};

  [[nodiscard]] bool is_system_table() const;
};

/// Finds the tables that requests name, as one broker may understand those names at one moment.
struct MentionReader {
  const History& history;
  const BrokerFacts& broker;
  const BrokerSettings& settings;
  /// The span of time from which the broker may have its picture of the clusters.
  TimeWindow window;
  /// False if a fault may have kept the broker from ever reading a remote.
  bool knows_remotes = true;

  [[nodiscard]] std::vector<TableMention> of_query(const ClientQuery& question,
                                                   const Intent& intent) const;
  /// `database` is the request's, or empty if it has none.
  [[nodiscard]] TableMention of_name(const std::string& written, const std::string& database,
                                     std::optional<ShardCall> call = {}) const;
};

}  // namespace cuvee::sim::check
