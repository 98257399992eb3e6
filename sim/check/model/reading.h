#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/check/record/history.h"
#include "sim/check/record/intent.h"

namespace cuvee::sim::check {

/// The time from which an answer may take its state.
struct Window {
  Instant from;
  Instant until;
};

/// A physical table of one cluster that a query asks for.
struct Source {
  enum class Presence { any, present, absent };

  std::string cluster;
  std::string table;
  const TableHistory* history = nullptr;  ///< Never null.
  Presence presence = Presence::any;      ///< What this reading takes it to be.
  bool sets_boundary = false;
  bool counts_replicas = false;  ///< Each segment is read once for each of its replicas.

  [[nodiscard]] bool suits(const TableMoment& moment) const {
    return presence == Presence::any || moment.exists == (presence == Presence::present);
  }
};

/// One meaning that a query's table name had within a window.
struct Reading {
  const LogicalTableConfig* logical = nullptr;  ///< Null for a physical table.
  std::vector<Source> sources;
  bool is_hybrid = false;
  /// It has the option and a multiCluster member, so it needs every remote.
  bool is_federated = false;

  [[nodiscard]] bool includes(std::string_view cluster, std::string_view table) const;
};

/// Newest first. They point into the history, and last until it changes. For a call, those of each
/// of its shards.
[[nodiscard]] std::vector<Reading> find_readings(const History& history, const BrokerFacts& broker,
                                                 const Intent& intent, Window window);

/// The schemas that the table may have had: its own, or else those that it inherits.
[[nodiscard]] std::vector<const Schema*> find_schemas(const History& history,
                                                      const BrokerFacts& broker,
                                                      const Reading& reading, Window window);

}  // namespace cuvee::sim::check
