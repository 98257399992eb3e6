#include "broker/sql/lexer.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "broker/base/text.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

bool is_reserved_word(std::string_view word) {
  static constexpr std::string_view sorted[] = {
      "ALL",       "AND",   "AS",    "ASOF",  "BETWEEN", "CASE",  "CROSS",   "DISTINCT", "ELSE",
      "EXCEPT",    "FALSE", "FETCH", "FROM",  "FULL",    "GROUP", "HAVING",  "IN",       "INNER",
      "INTERSECT", "IS",    "JOIN",  "LEFT",  "LIKE",    "LIMIT", "NATURAL", "NOT",      "NULL",
      "OFFSET",    "ON",    "OR",    "ORDER", "OVER",    "RIGHT", "SELECT",  "THEN",     "TRUE",
      "UNION",     "USING", "WHEN",  "WHERE", "WITH",
  };
  return std::ranges::binary_search(sorted, std::string_view(to_upper(word)));
}

bool is_word_character(char character) {
  return absl::ascii_isalnum(character) || !absl::ascii_isascii(character) || character == '_' ||
         character == '$';
}

class Lexer {
 public:
  explicit Lexer(std::string_view sql) : rest_(sql) {}

  QueryResult<Token> next() {
    CUVEE_TRY(skip_blanks());
    if (rest_.empty()) {
      return take(Token::Kind::end, 0);
    }
    if (at(0) == '\'' || at(0) == '"') {
      return take_quoted();
    }
    if (absl::ascii_isdigit(at(at(0) == '.' ? 1 : 0))) {
      const std::size_t length = number_length();
      const std::string_view next_word =
          rest_.substr(length, end_of(is_word_character, length) - length);
      if (!next_word.empty() && !is_reserved_word(next_word) &&
          !equals_ignoring_case(next_word, "ASC") && !equals_ignoring_case(next_word, "DESC")) {
        return syntax_error("A number runs into a name", position_);
      }
      return take(Token::Kind::number, length);
    }
    if (is_word_character(at(0))) {
      return take(Token::Kind::word, end_of(is_word_character, 0));
    }
    const auto is_next = [&](std::string_view pair) { return rest_.starts_with(pair); };
    constexpr std::string_view pairs[] = {"<=", ">=", "<>", "!=", "||"};
    return take(Token::Kind::symbol, std::ranges::any_of(pairs, is_next) ? 2 : 1);
  }

 private:
  [[nodiscard]] char at(std::size_t index) const {
    return index < rest_.size() ? rest_[index] : '\0';
  }

  template <class Belongs>
  [[nodiscard]] std::size_t end_of(Belongs belongs, std::size_t index) const {
    while (belongs(at(index))) {
      ++index;
    }
    return index;
  }

  Token take(Token::Kind kind, std::size_t length) {
    const Token token{kind, rest_.substr(0, length), position_};
    for (const char character : token.text) {
      const bool continues_character = (character & 0xC0) == 0x80;
      position_.line += character == '\n' ? 1 : 0;
      position_.column = character == '\n' ? 1 : position_.column + (continues_character ? 0 : 1);
    }
    rest_.remove_prefix(token.text.size());
    return token;
  }

  QueryStatus skip_blanks() {
    while (true) {
      std::size_t length = end_of(absl::ascii_isspace, 0);
      if (rest_.starts_with("--") || rest_.starts_with("//")) {
        length = rest_.find_first_of("\r\n");
      } else if (rest_.starts_with("/*")) {
        length = rest_.find("*/", 2);
        if (length == std::string_view::npos) {
          return syntax_error("A comment is never closed", position_);
        }
        length += 2;
      } else if (length == 0) {
        return {};
      }
      take(Token::Kind::end, length);
    }
  }

  QueryResult<Token> take_quoted() {
    const char quote = at(0);
    std::size_t length = 0;
    // A doubled quote closes one part and opens the next.
    while (at(length) == quote) {
      const std::size_t close = rest_.find(quote, length + 1);
      if (close == std::string_view::npos) {
        return syntax_error(fmt::format("The quote {} is never closed", quote), position_);
      }
      length = close + 1;
    }
    return take(quote == '"' ? Token::Kind::quoted_name : Token::Kind::string, length);
  }

  [[nodiscard]] std::size_t number_length() const {
    std::size_t length = end_of(absl::ascii_isdigit, 0);
    if (at(length) == '.') {
      length = end_of(absl::ascii_isdigit, length + 1);
    }
    const std::size_t exponent = length + (at(length + 1) == '+' || at(length + 1) == '-' ? 2 : 1);
    if (absl::ascii_tolower(at(length)) == 'e' && absl::ascii_isdigit(at(exponent))) {
      length = end_of(absl::ascii_isdigit, exponent);
    }
    return length;
  }

  std::string_view rest_;
  ast::Position position_;
};

}  // namespace

bool Token::is(std::string_view spelling) const {
  return (kind == Kind::word || kind == Kind::symbol) && text.size() == spelling.size() &&
         equals_ignoring_case(text, spelling);
}

bool Token::is_name() const {
  return kind == Kind::quoted_name || (kind == Kind::word && !is_reserved_word(text));
}

std::string Token::content() const {
  if (kind != Kind::string && kind != Kind::quoted_name) {
    return std::string(text);
  }
  std::string content;
  for (std::size_t index = 1; index + 1 < text.size(); ++index) {
    content += text[index];
    index += text[index] == text[0] ? 1 : 0;
  }
  return content;
}

QueryResult<std::vector<Token>> tokenize(std::string_view sql) {
  Lexer lexer(sql);
  std::vector<Token> tokens;
  while (tokens.empty() || tokens.back().kind != Token::Kind::end) {
    CUVEE_ASSIGN(const Token token, lexer.next());
    if (tokens.size() == sql_tokens_max) {
      return syntax_error(fmt::format("The query passes the limit of {} tokens", sql_tokens_max),
                          token.position);
    }
    tokens.push_back(token);
  }
  return tokens;
}

}  // namespace cuvee
