#pragma once

#include "broker/base/result.h"
#include "broker/runtime/task.h"

namespace cuvee {

/// What runs on a node: a broker, or one of the fakes. Each start of the node builds a new program
/// over a new Runtime. A program keeps its tasks in a Scope that is its last member.
///
/// A crash destroys the program without calling it. A stop awaits drain(), and then destroys it.
class Program {
 public:
  virtual ~Program() = default;

  /// Opens its ports and spawns its tasks.
  virtual Status start() = 0;
  /// Whether the program has loaded what it needs, and serves requests.
  [[nodiscard]] virtual bool is_ready() const = 0;
  /// Refuses new work, finishes the work in hand and leaves its cluster, all in a bounded time.
  virtual Task<> drain() = 0;
};

}  // namespace cuvee
