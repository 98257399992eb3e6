#include "sim/federation/sql_words.h"

#include <algorithm>

#include "broker/base/text.h"
#include "broker/helix/table_name.h"
#include "sim/check/record/tokens.h"
#include "sim/faults/words.h"

namespace cuvee::sim {

using check::split_sql;
using check::SqlToken;

bool has_outer_order_by(std::string_view sql) {
  const std::vector<SqlToken> tokens = split_sql(sql);
  return std::ranges::adjacent_find(tokens, [](const SqlToken& token, const SqlToken& next) {
           return token.depth == 0 && token.is("ORDER") && next.is("BY");
         }) != tokens.end();
}

bool names_table(std::string_view sql, std::string_view table) {
  return std::ranges::any_of(split_sql(sql), [table](const SqlToken& token) {
    return token.is_name() && equals_ignoring_case(without_database(raw_table_name(token.text)),
                                                   without_database(raw_table_name(table)));
  });
}

Duration timeout_set_in(std::string_view text) {
  const std::vector<SqlToken> tokens = split_sql(text);
  std::chrono::milliseconds longest{0};
  for (std::size_t index = 0; index + 2 < tokens.size(); ++index) {
    if (!tokens[index].is("timeoutMs")) {
      continue;
    }
    if (const auto count = parse_int(tokens[index + 2].text, 0, to_milliseconds(duration_max))) {
      longest = std::max(longest, std::chrono::milliseconds(*count));
    }
  }
  return longest;
}

}  // namespace cuvee::sim
