#include "broker/sql/productions.h"

#include <utility>

#include <fmt/format.h>

#include "broker/sql/errors.h"

namespace cuvee {
namespace {

constexpr int from_sources_max = 64;

class FromParser {
 public:
  explicit FromParser(TokenStream& tokens) : tokens_(tokens) {}

  QueryResult<ast::Source> parse_sources() {
    CUVEE_ASSIGN(ast::Source source, parse_joins());
    while (tokens_.peek().is(",")) {
      const ast::Position position = begin_join();
      tokens_.take();
      ast::Join join{.left = std::move(source)};
      CUVEE_ASSIGN(join.right, parse_joins());
      source = as_source(std::move(join), position);
    }
    return source;
  }

 private:
  static ast::Source as_source(ast::Join join, ast::Position position) {
    return {.position = position, .join = std::make_shared<const ast::Join>(std::move(join))};
  }

  ast::Position begin_join() {
    tokens_.note_multi_stage(not_supported("JOIN", tokens_.position()));
    return tokens_.position();
  }

  QueryResult<ast::Source> parse_joins() {
    CUVEE_ASSIGN(ast::Source source, parse_source());
    while (tokens_.at_any({"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "ASOF"})) {
      const ast::Position position = begin_join();
      ast::Join join{.left = std::move(source)};
      CUVEE_TRY(parse_join(join));
      source = as_source(std::move(join), position);
    }
    return source;
  }

  ast::Join::Kind parse_join_kind() {
    using enum ast::Join::Kind;
    if (!tokens_.at_any({"LEFT", "RIGHT", "FULL"})) {
      tokens_.accept("INNER");
      return inner;
    }
    const Token& side = tokens_.take();
    tokens_.accept("OUTER");
    return side.is("FULL") ? full : (side.is("LEFT") ? left : right);
  }

  QueryStatus parse_join(ast::Join& join) {
    join.is_natural = tokens_.accept("NATURAL");
    const bool is_cross = !join.is_natural && tokens_.accept("CROSS");
    join.kind = is_cross ? ast::Join::Kind::inner : parse_join_kind();
    const bool is_as_of = !is_cross && !join.is_natural && join.kind <= ast::Join::Kind::left &&
                          tokens_.accept("ASOF");
    CUVEE_TRY(tokens_.expect("JOIN"));
    CUVEE_ASSIGN(join.right, parse_source());
    if (is_cross || join.is_natural) {
      return {};
    }
    if (is_as_of) {
      CUVEE_TRY(tokens_.expect("MATCH_CONDITION"));
      CUVEE_ASSIGN(join.match_condition, parse_expression(tokens_));
    } else if (tokens_.accept("USING")) {
      CUVEE_ASSIGN(join.using_columns, parse_column_names(tokens_));
      return {};
    }
    CUVEE_TRY(tokens_.expect("ON"));
    CUVEE_ASSIGN(join.on, parse_expression(tokens_));
    return {};
  }

  QueryResult<ast::Source> parse_source() {
    ast::Source source{tokens_.position()};
    if (++sources_ > from_sources_max) {
      return syntax_error(fmt::format("FROM passes the limit of {} tables", from_sources_max),
                          source.position);
    }
    source.is_lateral = at_subquery(tokens_, 1) && tokens_.accept("LATERAL");
    if (at_subquery(tokens_)) {
      CUVEE_ASSIGN(source.query, parse_bracketed_query(tokens_));
    } else if (tokens_.accept("(")) {
      CUVEE_TRY(tokens_.descend());
      CUVEE_ASSIGN(source, parse_joins());
      tokens_.ascend();
      CUVEE_TRY(tokens_.expect(")"));
    } else {
      CUVEE_TRY(parse_table(source));
    }
    if (!source.alias) {
      CUVEE_ASSIGN(source.alias, parse_alias(tokens_));
    }
    if (source.alias && tokens_.peek().is("(")) {
      CUVEE_ASSIGN(source.column_aliases, parse_column_names(tokens_));
    }
    return source;
  }

  QueryStatus parse_table(ast::Source& source) {
    CUVEE_ASSIGN(source.table, tokens_.expect_dotted_name("a table name"));
    if (!tokens_.accept("(")) {
      return {};
    }
    std::vector<ast::Node> arguments;
    if (!tokens_.peek().is(")")) {
      CUVEE_ASSIGN(arguments, parse_list(tokens_, parse_expression));
    }
    CUVEE_TRY(tokens_.expect(")"));
    return read_cluster_call(std::move(arguments), source);
  }

  TokenStream& tokens_;
  int sources_ = 0;
};

}  // namespace

QueryResult<ast::Source> parse_from(TokenStream& tokens) {
  return FromParser(tokens).parse_sources();
}

}  // namespace cuvee
