#pragma once

#include "sim/check/invariants/answer.h"
#include "sim/check/record/shard_call.h"

namespace cuvee::sim::check {

/// explain_table() for a call. Each shard must be explained as a physical table of its cluster is,
/// with a time boundary of its own, and `accept` is offered their rows together.
[[nodiscard]] bool explain_shards(const AnswerCase& answer, const ShardCall& call,
                                  const Choice& chosen, Search& search,
                                  const std::function<bool(const ModelTable*)>& accept);

}  // namespace cuvee::sim::check
