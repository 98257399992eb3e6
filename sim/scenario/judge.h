#pragma once

#include <string_view>

#include "sim/federation/client.h"
#include "sim/format/step.h"
#include "sim/scenario/problem.h"

// Each gives the ways in which what came is not what was expected.

namespace cuvee::sim {

[[nodiscard]] Problems judge_answer(std::string_view sql, const Reply& reply,
                                    const Expectation& expected);
/// Of a request, a load or a rebalance.
[[nodiscard]] Problems judge_reply(const Reply& reply, const Expectation& expected);
[[nodiscard]] Problems judge_time(Duration took, const Expectation& expected);

}  // namespace cuvee::sim
