#pragma once

#include <algorithm>

#include "broker/data/column.h"
#include "broker/data/query_error.h"
#include "broker/runtime/world.h"

namespace cuvee {

/// Long loops look at their StopFlag once in about this many rows.
inline constexpr std::size_t rows_between_stops = std::size_t{1} << 14;

/// Fails with 503 once the flag is raised.
[[nodiscard]] inline QueryStatus check_stop(const StopFlag& stop) {
  if (stop.is_raised()) {
    return QueryError{ErrorCode::query_cancellation, "The query was stopped"};
  }
  return {};
}

/// Calls `work(piece)` for consecutive pieces of `batch`, at least once, until one call fails or
/// the flag is raised.
template <class Work>
[[nodiscard]] QueryStatus for_each_piece(const Batch& batch, const StopFlag& stop,
                                         const Work& work) {
  const std::size_t rows = batch.row_count();
  if (rows <= rows_between_stops) {
    CUVEE_TRY(check_stop(stop));
    return work(batch);
  }
  for (std::size_t begin = 0; begin < rows; begin += rows_between_stops) {
    CUVEE_TRY(check_stop(stop));
    CUVEE_TRY(work(batch.slice(begin, std::min(rows, begin + rows_between_stops))));
  }
  return {};
}

}  // namespace cuvee
