#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/check/record/history.h"
#include "sim/check/record/intent.h"

namespace cuvee::sim::check {

/// A physical table of one cluster, from which a query takes rows.
struct SourceTable {
  enum class Presence { any, present, absent };

  std::string cluster;
  std::string table;
  const TableHistory* history = nullptr;  ///< Never null.
  Presence presence = Presence::any;      ///< Whether the resolution takes it to exist.
  bool sets_boundary = false;
  bool counts_replicas = false;  ///< Each segment is read once for each of its replicas.

  [[nodiscard]] bool suits(const TableMoment& moment) const {
    return presence == Presence::any || moment.exists == (presence == Presence::present);
  }
};

/// The physical tables to which a query's table name resolved at some time within a window.
struct Resolution {
  const LogicalTableConfig* logical = nullptr;  ///< Null for a physical table.
  std::vector<SourceTable> sources;
  bool is_hybrid = false;
  /// The query has enableMultiClusterRouting and the table has a multiCluster member, so the answer
  /// needs every remote.
  bool is_federated = false;

  [[nodiscard]] bool includes(std::string_view cluster, std::string_view table) const;
};

/// Lists the resolutions of the query's table name, newest first. They point into the history, and
/// last until it changes. For a call of cluster(), lists the resolutions of each shard.
[[nodiscard]] std::vector<Resolution> resolve_table(const History& history,
                                                    const BrokerFacts& broker, const Intent& intent,
                                                    TimeWindow window);

/// The schemas that the table may have had. A table with none of its own inherits them.
[[nodiscard]] std::vector<const Schema*> find_schemas(const History& history,
                                                      const BrokerFacts& broker,
                                                      const Resolution& resolution,
                                                      TimeWindow window);

/// The segments that a complete answer would have to read or prune at that moment.
[[nodiscard]] std::vector<WantedTable> find_wanted(const History& history,
                                                   const BrokerFacts& broker, const Intent& intent,
                                                   Instant moment);

}  // namespace cuvee::sim::check
