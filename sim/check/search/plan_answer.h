#pragma once

#include "sim/check/search/readings.h"

namespace cuvee::sim::check {

/// Checks the answer to EXPLAIN PLAN FOR: no server was asked, the rows form a tree, and for each
/// table in it the servers' segments and the pruned ones add up to those that the table had.
[[nodiscard]] std::optional<std::string> check_plan(const AnswerCase& answer,
                                                    std::span<const Reading> readings);

/// Checks the text that a multi-stage EXPLAIN gives, for a plan with that many leaves.
[[nodiscard]] std::optional<std::string> check_multi_stage_plan(const AnswerCase& answer,
                                                                std::size_t leaves);

}  // namespace cuvee::sim::check
