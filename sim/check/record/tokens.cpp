#include "sim/check/record/tokens.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "broker/base/text.h"

namespace cuvee::sim::check {
namespace {

// The broker's limits. It has one token where there are up to four here, as in .5e-5.
constexpr std::size_t split_bytes_max = std::size_t{4} << 20;
constexpr std::size_t split_tokens_max = std::size_t{4} * 500'000;

bool is_word_letter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return absl::ascii_isalnum(byte) || letter == '_' || letter == '$' || byte >= 0x80;
}

std::size_t skip_past(std::string_view sql, std::size_t from, std::string_view closer) {
  const std::size_t found = sql.find(closer, from);
  return found == std::string_view::npos ? sql.size() : found + closer.size();
}

SqlToken read_quoted_token(std::string_view sql, std::size_t begin) {
  const char quote = sql[begin];
  SqlToken token{.kind = quote == '\'' ? SqlToken::Kind::text : SqlToken::Kind::quoted_name,
                 .begin = begin,
                 .end = begin + 1};
  while (token.end < sql.size()) {
    const char letter = sql[token.end++];
    if (letter == quote) {
      if (token.end == sql.size() || sql[token.end] != quote) {
        break;
      }
      ++token.end;
    }
    token.text += letter;
  }
  return token;
}

SqlToken read_sql_token(std::string_view sql, std::size_t begin) {
  const char first = sql[begin];
  if (first == '\'' || first == '"' || first == '`') {
    return read_quoted_token(sql, begin);
  }
  SqlToken token{.begin = begin, .end = begin + 1};
  if (is_word_letter(first)) {
    const bool is_number = first >= '0' && first <= '9';
    token.kind = is_number ? SqlToken::Kind::number : SqlToken::Kind::word;
    while (token.end < sql.size() &&
           (is_word_letter(sql[token.end]) || (is_number && sql[token.end] == '.'))) {
      ++token.end;
    }
  }
  token.text = sql.substr(begin, token.end - begin);
  return token;
}

}  // namespace

bool SqlToken::is(std::string_view spelling) const {
  return (kind == Kind::word || kind == Kind::symbol) && text.size() == spelling.size() &&
         equals_ignoring_case(text, spelling);
}

std::vector<SqlToken> split_sql(std::string_view sql) {
  std::vector<SqlToken> tokens;
  int depth = 0;
  for (std::size_t at = 0; at < sql.size();) {
    if (sql.size() > split_bytes_max || tokens.size() > split_tokens_max) {
      return {};
    }
    if (absl::ascii_isspace(static_cast<unsigned char>(sql[at]))) {
      ++at;
    } else if (sql.substr(at, 2) == "--") {
      at = skip_past(sql, at, "\n");
    } else if (sql.substr(at, 2) == "/*") {
      at = skip_past(sql, at + 2, "*/");
    } else {
      SqlToken& token = tokens.emplace_back(read_sql_token(sql, at));
      depth -= token.is(")") ? 1 : 0;
      token.depth = depth;
      depth += token.is("(") ? 1 : 0;
      at = token.end;
    }
  }
  return tokens;
}

std::size_t find_outer(const std::vector<SqlToken>& tokens, std::string_view word,
                       std::size_t from) {
  while (from < tokens.size() && (tokens[from].depth != 0 || !tokens[from].is(word))) {
    ++from;
  }
  return std::min(from, tokens.size());
}

std::size_t past_brackets(const std::vector<SqlToken>& tokens, std::size_t open) {
  std::size_t close = open + 1;
  while (close < tokens.size() && tokens[close].depth > tokens[open].depth) {
    ++close;
  }
  return std::min(close + 1, tokens.size());
}

std::string quote_name(std::string_view name) {
  return '"' + absl::StrReplaceAll(to_absl(name), {{"\"", "\"\""}}) + '"';
}

}  // namespace cuvee::sim::check
