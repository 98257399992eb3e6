#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "broker/data/query_error.h"
#include "broker/sql/ast.h"

namespace cuvee {

inline constexpr std::size_t sql_tokens_max = 500000;

struct Token {
  enum class Kind : std::uint8_t { word, quoted_name, string, number, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;  ///< A view into the SQL text, quotes included.
  ast::Position position;

  /// Whether it is that symbol, or that word in any case.
  [[nodiscard]] bool is(std::string_view spelling) const;
  /// Whether it can name a table, a column or an alias.
  [[nodiscard]] bool is_name() const;
  /// The text without its quotes, and with doubled ones made single.
  [[nodiscard]] std::string content() const;
};

/// Drops comments, and ends with one token of kind `end`. The tokens point into `sql`.
[[nodiscard]] QueryResult<std::vector<Token>> tokenize(std::string_view sql);

}  // namespace cuvee
