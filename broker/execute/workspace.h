#pragma once

#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "broker/leaf/leaf.h"

namespace cuvee {

class Operator;

struct RunLimits {
  std::size_t join_rows_max = std::numeric_limits<std::size_t>::max();
  std::size_t window_rows_max = std::numeric_limits<std::size_t>::max();
  std::size_t bytes_max = std::numeric_limits<std::size_t>::max();
};

/// The peak figures of a run, each from the one operator that came highest.
struct RunUsage {
  std::size_t groups = 0;
  std::size_t join_rows = 0;
  std::size_t window_rows = 0;
  std::size_t operator_rows = 0;
  bool groups_limit_reached = false;
  bool join_limit_reached = false;
  bool window_limit_reached = false;
};

/// The state of one run of a plan, through all its rounds: the servers' replies, the rows that
/// operators share, and the count of bytes held, which is checked against the query's memory limit.
/// One thread uses it at a time.
struct Workspace {
  /// Adds a reply to a leaf, and counts it as held.
  void add(std::size_t leaf, LeafRows reply);
  /// Fails with 245 unless `bytes` more would fit the memory limit.
  [[nodiscard]] QueryStatus check_room(std::size_t bytes) const;
  [[nodiscard]] std::size_t room() const;

  RunLimits limits = {};
  RunUsage usage = {};
  std::vector<std::vector<LeafRows>> inputs = {};  ///< Replies by leaf, until the last scan.
  std::vector<int> readers = {};                   ///< By leaf, the scans that are still to run.
  std::map<std::size_t, Batch> kept = {};          ///< By Operator::slot.
  std::map<const Operator*, std::size_t> emitted_rows = {};
  std::size_t bytes_held = 0;
};

/// What a running operator is given.
struct Execution {
  /// Fails if the query was stopped or needs too much memory. Long loops call it now and then, with
  /// the bytes that their operator holds besides its inputs.
  [[nodiscard]] QueryStatus checkpoint(std::size_t scratch_bytes) const;

  Workspace& work;
  const StopFlag& stop;
};

[[nodiscard]] std::size_t byte_size(const Batch& batch);

}  // namespace cuvee
