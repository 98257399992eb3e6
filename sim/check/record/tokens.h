#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cuvee::sim::check {

/// A piece of SQL in either dialect. The checker has no parser: it only finds clauses.
struct SqlToken {
  enum class Kind { word, number, quoted_name, text, symbol };

  Kind kind = Kind::symbol;
  std::string text;  ///< Without its quotes.
  std::size_t begin = 0;
  std::size_t end = 0;
  int depth = 0;  ///< Parentheses around it. A parenthesis is outside itself.

  /// Whether the token is that symbol, or that unquoted word in any case.
  [[nodiscard]] bool is(std::string_view spelling) const;
  [[nodiscard]] bool is_name() const { return kind == Kind::word || kind == Kind::quoted_name; }
};

/// Splits any text into tokens, skipping comments. Gives no tokens for a text so long that the
/// broker refuses it unread.
[[nodiscard]] std::vector<SqlToken> split_sql(std::string_view sql);

/// The place of the first such word outside all parentheses, or the number of tokens.
[[nodiscard]] std::size_t find_outer(const std::vector<SqlToken>& tokens, std::string_view word,
                                     std::size_t from = 0);

/// The place after the parenthesis that closes the one at `open`, or the number of tokens.
[[nodiscard]] std::size_t past_brackets(const std::vector<SqlToken>& tokens, std::size_t open);

/// Puts a name in double quotes, in which both dialects take any name.
[[nodiscard]] std::string quote_name(std::string_view name);

}  // namespace cuvee::sim::check
