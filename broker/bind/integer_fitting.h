#pragma once

#include <variant>

#include "broker/wire/request.h"

namespace cuvee {

/// Servers read a literal as the type that it is compared with, so `< 5.1` on an INT must go as
/// `< 6`. Gives the comparison to send, or its outcome if that is the same for every value.
/// `type` is the type of the left side, and the other operands are literals other than NULL.
[[nodiscard]] std::variant<Expression, bool> fit_to_integers(Expression comparison, Type type);

}  // namespace cuvee
