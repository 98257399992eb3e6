#include "broker/sql/parser.h"

#include <fmt/format.h>

#include "broker/sql/errors.h"
#include "broker/sql/productions.h"

namespace cuvee {
namespace {

QueryResult<std::string> parse_option_key(TokenStream& tokens) {
  CUVEE_ASSIGN(const std::string key, tokens.expect_dotted_name("the name of an option"));
  CUVEE_TRY(tokens.expect("="));
  return canonical_option_name(key);
}

QueryStatus parse_set(TokenStream& tokens, QueryOptions& options) {
  CUVEE_ASSIGN(const std::string key, parse_option_key(tokens));
  if (!at_literal(tokens)) {
    return tokens.unexpected("a number, a string, TRUE or FALSE");
  }
  CUVEE_ASSIGN(const ast::Node literal, parse_literal(tokens));
  options[key] = to_string(literal.value);
  return {};
}

/// OPTION(key=value, ...), in which a value is any text up to a comma or the bracket.
QueryStatus parse_option_clause(TokenStream& tokens, QueryOptions& options) {
  tokens.take();
  tokens.take();
  do {
    CUVEE_ASSIGN(const std::string key, parse_option_key(tokens));
    const auto at_value = [&] { return !tokens.at_end() && !tokens.at_any({",", ")"}); };
    if (!at_value()) {
      return tokens.unexpected("the value of an option");
    }
    const Token& first = tokens.take();
    const Token* last = &first;
    while (at_value()) {
      last = &tokens.take();
    }
    options[key] =
        last == &first ? first.content() : std::string(first.text.begin(), last->text.end());
  } while (tokens.accept(","));
  return tokens.expect(")");
}

QueryStatus parse_query_statement(TokenStream& tokens, Statement& statement) {
  statement.explain = tokens.accept("EXPLAIN");
  if (statement.explain) {
    tokens.accept("IMPLEMENTATION");
    CUVEE_TRY(tokens.expect("PLAN"));
    // These words choose among Pinot's kinds of plan. There is only one kind here, so they are
    // skipped.
    while (tokens.at_any(
        {"WITH", "WITHOUT", "IMPLEMENTATION", "INCLUDING", "EXCLUDING", "ALL", "ATTRIBUTES"})) {
      tokens.take();
    }
    CUVEE_TRY(tokens.expect("FOR"));
  }
  CUVEE_ASSIGN(statement.query, parse_query(tokens));
  return {};
}

}  // namespace

QueryResult<Statement> parse_statement(std::string_view sql, TimeOfDay now, DefaultZone zone) {
  if (sql.size() > sql_bytes_max) {
    return parsing_error(fmt::format("The query passes the limit of {} bytes", sql_bytes_max));
  }
  CUVEE_ASSIGN(std::vector<Token> all_tokens, tokenize(sql));
  TokenStream tokens(std::move(all_tokens), now, zone);
  Statement statement;
  QueryOptions trailing_options;
  bool has_query = false;
  while (!tokens.at_end()) {
    if (tokens.accept(";")) {
      continue;
    }
    if (tokens.accept("SET")) {
      CUVEE_TRY(parse_set(tokens, statement.options));
    } else if (!has_query) {
      has_query = true;
      CUVEE_TRY(parse_query_statement(tokens, statement));
    } else if (!at_option_clause(tokens)) {
      return tokens.unexpected("SET or the end, as a request holds one query,");
    }
    while (at_option_clause(tokens)) {
      CUVEE_TRY(parse_option_clause(tokens, trailing_options));
    }
    if (!tokens.at_end() && !tokens.peek().is(";")) {
      return tokens.unexpected("the end of the statement");
    }
  }
  if (!has_query) {
    return tokens.unexpected("a query");
  }
  statement.options.merge(trailing_options);
  statement.needs_multi_stage = tokens.multi_stage_note();
  return statement;
}

}  // namespace cuvee
