#pragma once

#include "broker/protocol/query_error.h"
#include "broker/runtime/world.h"

namespace cuvee {

/// Long loops look at their StopFlag once in about this many rows.
inline constexpr std::size_t rows_between_stops = std::size_t{1} << 14;

/// Fails with 503 once the flag is raised.
[[nodiscard]] inline QueryStatus check_stop(const StopFlag& stop) {
  if (stop.load(std::memory_order_relaxed)) {
    return QueryError{ErrorCode::query_cancellation, "The query was stopped"};
  }
  return {};
}

}  // namespace cuvee
