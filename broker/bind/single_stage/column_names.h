#pragma once

#include <string>

#include "broker/wire/request.h"

namespace cuvee {

/// Pinot's name for a selected expression that has no alias. `reads_table` is false in a query of
/// literals alone, where only strings are quoted.
[[nodiscard]] std::string default_column_name(const Expression& selected, bool reads_table);

}  // namespace cuvee
