#pragma once

#include <span>
#include <vector>

#include "sim/check/invariants/counted_once.h"
#include "sim/check/model/model_table.h"

// A server of an upsert or dedup table settles primary keys among all the segments that it holds,
// and one of an upsert table also reads new segments unasked. So more bears on an answer than the
// segments that were asked for.
namespace cuvee::sim::check {

/// The ways in which the unasked segments of one partition may enter an answer.
using PartitionChoices = std::vector<std::vector<InputSegment>>;

/// Lists the choices for each partition that has unasked segments. A partition that was asked for
/// has one: it is as its server has it. Any other may be left out, or come from any one server.
[[nodiscard]] std::vector<PartitionChoices> list_unasked_segments(
    const AnswerCase& answer, std::span<const InputSegment> inputs);

/// Hides the rows that lose to others of their primary key. `parts` has a part for each input. Keys
/// are settled across servers, so a key that two servers have both given shows as a wrong row.
void settle_primary_keys(const AnswerCase& answer, std::span<const InputSegment> inputs,
                         std::span<ModelTable::Part> parts);

}  // namespace cuvee::sim::check
