#pragma once

#include <optional>
#include <span>
#include <string>

#include "broker/bind/multi_stage/typing.h"

// A literal such as 0.07, and arithmetic on a BIG_DECIMAL, are DECIMALs to SQL, and yet Pinot shows
// them as DOUBLEs. Their terms are DOUBLEs that can also give the exact number, which is what
// counts beside a BIG_DECIMAL.

namespace cuvee {

/// Whether the term is a FLOAT or a DOUBLE that stands for no DECIMAL.
[[nodiscard]] bool is_approximate(const Term& term);
/// The DOUBLE that shows a term of type BIG_DECIMAL.
[[nodiscard]] QueryResult<Term> shown_as_double(Term decimal);
/// A DOUBLE that stands for a DECIMAL as a BIG_DECIMAL. Any other term is given back as it is.
[[nodiscard]] QueryResult<Term> exact_form(Term term);
/// Whether the terms are all exact numbers or nulls, and DOUBLEs would lose digits of one.
[[nodiscard]] bool needs_decimals(std::span<const Term> terms);

/// plus, minus, times or divide of two operands, or nothing if it is to be computed without
/// decimals.
[[nodiscard]] QueryResult<std::optional<Term>> exact_arithmetic(Op op, Term left, Term right);

}  // namespace cuvee
