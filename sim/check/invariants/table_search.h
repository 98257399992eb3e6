#pragma once

#include <functional>

#include "sim/check/invariants/answer.h"

namespace cuvee::sim::check {

/// Offers `accept` each content of the query's table that the chosen replies allow, or null if it
/// cannot be known. Says whether it took one.
[[nodiscard]] bool explain_table(const AnswerCase& answer, const Choice& chosen, Search& search,
                                 const std::function<bool(const ModelTable*)>& accept);

}  // namespace cuvee::sim::check
