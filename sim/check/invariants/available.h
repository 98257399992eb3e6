#pragma once

#include <optional>
#include <span>
#include <string>

#include "sim/check/causes/circumstances.h"
#include "sim/check/record/cause.h"
#include "sim/check/record/current_records.h"

namespace cuvee::sim::check {

/// Checks that the broker got each segment from a healthy replica if there was one, as soon as the
/// latencies and the failures of the others allowed, and then answered at once. It must also ask
/// only servers that take queries, and ask again only for a reason. `causes` are those of the
/// answer's errors.
[[nodiscard]] std::optional<std::string> check_available(const Circumstances& run,
                                                         const WireLog& wire,
                                                         std::span<const Cause> causes);

/// Checks that, once all has been well for a while, the replicas of a segment take turns at a query
/// that is repeated.
[[nodiscard]] std::optional<std::string> check_turns(const Circumstances& run,
                                                     const CurrentRecords& records);

}  // namespace cuvee::sim::check
