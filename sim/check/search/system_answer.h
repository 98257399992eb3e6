#pragma once

#include <optional>

#include "sim/check/invariants/answer_case.h"
#include "sim/check/model/reference.h"
#include "sim/check/record/current_records.h"
#include "sim/check/record/query_record.h"

namespace cuvee::sim::check {

/// Judges an answer with rows that reads a system table. It is held to its model if it reads no
/// other table, and the broker must know the clusters
/// that it reads just as they are. Wrong rows for a user with grants or exclusions break `access`.
[[nodiscard]] std::optional<Finding> check_system_answer(const AnswerCase& answer,
                                                         const QueryRecord& query,
                                                         const CurrentRecords& records,
                                                         Reference& reference, CheckCounts& counts);

}  // namespace cuvee::sim::check
