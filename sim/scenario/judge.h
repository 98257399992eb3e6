#pragma once

#include <string_view>

#include "sim/federation/client.h"
#include "sim/format/step.h"
#include "sim/scenario/problem.h"

// Compares what a step got with what it expects. Each function gives the differences, and none if
// the step passed.

namespace cuvee::sim {

[[nodiscard]] Problems judge_answer(std::string_view sql, const HttpResult& reply,
                                    const Expectation& expected);
/// Judges the reply to a request, a load or a rebalance.
[[nodiscard]] Problems judge_reply(const HttpResult& reply, const Expectation& expected);
[[nodiscard]] Problems judge_time(Duration took, const Expectation& expected);

}  // namespace cuvee::sim
