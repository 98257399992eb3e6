#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/base/time.h"

namespace cuvee::fakes {

/// A fault on the queries that one server or broker receives.
struct RequestFault {
  enum class Kind : std::uint8_t { slow, fail, fail_http, garble };

  Kind kind = Kind::slow;
  Duration delay = {};  ///< How long `slow` holds a request.
  int code = 0;         ///< Pinot's error code for `fail`, and the status for `fail_http`.
  /// How many more requests the fault hits. When absent, it hits them all.
  std::optional<std::int64_t> times = {};
  /// Restricts the fault to one table, named with or without its type. Empty means every table.
  std::string table = {};
  std::string reason = {};  ///< What a broker's reply gives as the cause.
  std::uint64_t id = 0;     ///< Lets the harness find the fault again when it ends.
};

/// What the faults of a node do to one request.
struct AppliedFaults {
  Duration delay = {};
  std::optional<RequestFault> failure;  ///< The fault whose reply replaces the true one.
};

/// Applies every `slow` that `matches` a request and the first other fault that does, and counts
/// down their `times`.
[[nodiscard]] AppliedFaults apply_faults(std::vector<RequestFault>& faults, const auto& matches) {
  AppliedFaults applied;
  for (RequestFault& fault : faults) {
    const bool is_slow = fault.kind == RequestFault::Kind::slow;
    if (fault.times == 0 || (!is_slow && applied.failure) || !matches(fault)) {
      continue;
    }
    if (fault.times) {
      --*fault.times;
    }
    if (is_slow) {
      applied.delay += fault.delay;
    } else {
      applied.failure = fault;
    }
  }
  return applied;
}

}  // namespace cuvee::fakes
