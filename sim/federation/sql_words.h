#pragma once

#include <string_view>

#include "broker/base/time.h"

// The few facts that the harness needs from a query's text. They are found without the broker's
// parser, which is under test.

namespace cuvee::sim {

[[nodiscard]] bool has_outer_order_by(std::string_view sql);
/// Whether the query names the table, in any case, with or without its database and type.
[[nodiscard]] bool names_table(std::string_view sql, std::string_view table);
/// The longest timeoutMs that the text sets; zero if it sets none.
[[nodiscard]] Duration timeout_set_in(std::string_view text);

}  // namespace cuvee::sim
