#pragma once

#include "broker/runtime/result.h"
#include "broker/runtime/task.h"

namespace cuvee {

/// What runs on a node: a broker, or one of the fakes. Each start builds a new one over a new
/// Runtime. It keeps its tasks in a Scope that is its last member.
///
/// A crash destroys it without a call. A stop awaits drain(), and then destroys it.
class Program {
 public:
  virtual ~Program() = default;

  /// Opens its ports and spawns its tasks.
  virtual Status start() = 0;
  /// Whether it has read what it needs, and serves.
  [[nodiscard]] virtual bool is_ready() const = 0;
  /// Turns new work away, finishes what it has, and says its goodbyes, in a bounded time.
  virtual Task<> drain() = 0;
};

}  // namespace cuvee
