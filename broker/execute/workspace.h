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

/// The most that any one step came to.
struct RunUsage {
  std::size_t groups = 0;
  std::size_t join_rows = 0;
  std::size_t window_rows = 0;
  std::size_t operator_rows = 0;
  bool groups_limit_reached = false;
  bool join_limit_reached = false;
  bool window_limit_reached = false;
};

/// What one run of a plan works on, through all its rounds. One thread uses it at a time.
struct Workspace {
  /// Adds a reply to a leaf, and counts it as held.
  void add(std::size_t leaf, LeafRows reply);
  /// Fails with 245 unless that much more would fit.
  [[nodiscard]] QueryStatus check_room(std::size_t bytes) const;
  [[nodiscard]] std::size_t room() const;

  RunLimits limits = {};
  RunUsage usage = {};
  std::vector<std::vector<LeafRows>> inputs = {};  ///< By leaf. Its last reader takes them away.
  std::vector<int> readers = {};                   ///< By leaf, the scans that are still to run.
  std::map<std::size_t, Batch> kept = {};          ///< By Operator::slot.
  std::map<const Operator*, std::size_t> emitted_rows = {};
  std::size_t bytes_held = 0;
};

struct Execution {
  /// Long loops call it now and then, with the bytes that their step holds besides its inputs.
  [[nodiscard]] QueryStatus go_on(std::size_t scratch_bytes) const;

  Workspace& work;
  const StopFlag& stop;
};

[[nodiscard]] std::size_t byte_size(const Batch& batch);

}  // namespace cuvee
