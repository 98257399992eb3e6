#include "broker/compute/query_step.h"

#include <fmt/core.h>

namespace cuvee {

std::size_t allocation_bound(std::size_t memory_limit) {
  constexpr std::size_t slack = 32 << 20;
  return 2 * std::min(memory_limit, Allowance::unbounded / 4) + slack;
}

QueryError overrun_error(Overrun overrun, const Allowance& allowance) {
  if (overrun == Overrun::stopped) {
    return {ErrorCode::query_cancellation, "The query was stopped"};
  }
  if (overrun == Overrun::effort) {
    return {ErrorCode::resource_limit_exceeded,
            "The query's constant calls and patterns take too much work to plan"};
  }
  return {ErrorCode::resource_limit_exceeded,
          fmt::format("One step of the query needs more memory than there is{}",
                      allowance.bytes == Allowance::unbounded
                          ? ""
                          : fmt::format(", or than its limit of {} bytes", allowance.bytes))};
}

}  // namespace cuvee
