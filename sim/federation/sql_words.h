#pragma once

#include <string_view>

#include "broker/runtime/time.h"

// The little that the harness must know of a query's text. It does not ask the parser that it
// tests.

namespace cuvee::sim {

[[nodiscard]] bool has_outer_order_by(std::string_view sql);
/// Whether that name, with or without its database and type, stands in the query, in any case.
[[nodiscard]] bool names_table(std::string_view sql, std::string_view table);
/// The longest timeoutMs that the text sets; zero if it sets none.
[[nodiscard]] Duration timeout_set_in(std::string_view text);

}  // namespace cuvee::sim
