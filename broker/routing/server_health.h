#pragma once

#include <cstdint>

#include "broker/runtime/time.h"

namespace cuvee {

/// Whether a server is worth asking first. Only a query that avoids it sets off a probe, so an idle
/// broker sends none.
class ServerHealth {
 public:
  [[nodiscard]] bool is_suspect() const { return is_suspect_; }
  [[nodiscard]] std::uint64_t failure_count() const { return failure_count_; }

  void note_answer();
  void note_failure(Instant now);
  /// True if a probe is due. Then the caller sends one, and calls end_probe().
  [[nodiscard]] bool begin_probe(Instant now);
  void end_probe(Instant now, bool is_alive);

 private:
  static constexpr Duration pause_min = 1s;
  static constexpr Duration pause_max = 8s;

  bool is_suspect_ = false;
  bool is_probing_ = false;
  std::uint64_t failure_count_ = 0;
  /// Grows while a server passes its probes and still fails its queries.
  Duration pause_ = pause_min;
  Instant probe_at_;
};

}  // namespace cuvee
