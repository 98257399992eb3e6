#pragma once

#include <deque>
#include <string>

#include "sim/check/model/cluster_picture.h"
#include "sim/check/model/model_table.h"
#include "sim/check/record/users.h"

namespace cuvee::sim::check {

/// The rows that one mention of a system table must have. The parts of `table` point into the other
/// members, so it stays where it was made.
struct SystemRows {
  ModelTable table;
  /// A server that was to give rows is not active, so the answer needs a flag.
  bool lacks_a_server = false;
  std::deque<Segment> contents;
  std::deque<std::string> names;
};

/// Works out the system tables of docs/cluster-functions.md from ZooKeeper's records.
struct SystemRowMaker {
  const CurrentRecords& records;
  const std::string& broker;
  const BrokerFacts& facts;
  const User& caller;
  std::string database;  ///< The request's database, whose tables system.segments lists.
  Instant began;
  bool may_lack_metadata = false;  ///< The broker may take even a small cluster for a large one.

  /// Fails if the broker may rightly have another picture of a cluster than the records give.
  /// `errors_count` is always 0, since only the broker knows it.
  [[nodiscard]] Status make(const TableMention& mention, SystemRows& rows) const;
};

}  // namespace cuvee::sim::check
