#pragma once

#include <span>
#include <string>
#include <vector>

#include "broker/bind/multi_stage/typing.h"

// Which types the multi-stage dialect compares, and in which type.

namespace cuvee {

/// A call of =, <>, <, <=, >, >=, IN, NOT IN, BETWEEN or IS [NOT] DISTINCT FROM.
[[nodiscard]] QueryResult<Term> comparison_call(Op op, std::vector<Term> operands);

/// Fails unless the two can be compared with no conversion but that of text, as IN, BETWEEN, USING
/// and rows of values require. `name` is for the error.
[[nodiscard]] QueryStatus check_same_family(std::string_view name, const Term& left,
                                            const Term& right);

}  // namespace cuvee
