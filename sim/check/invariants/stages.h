#pragma once

#include "sim/check/invariants/answer.h"

namespace cuvee::sim::check {

/// Judges the answer to a multi-stage query. Each of its leaves must be explained as the answer to
/// a query on one table is, and the model then runs over the tables that those explanations give.
[[nodiscard]] Verdict judge_stages(const AnswerCase& answer, Reference& reference);

}  // namespace cuvee::sim::check
