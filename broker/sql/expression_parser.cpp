#include "broker/sql/expression_parser.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "broker/protocol/text.h"
#include "broker/sql/errors.h"
#include "broker/sql/literal_parser.h"
#include "broker/sql/parser.h"

namespace cuvee {
namespace {

using ast::Node;

/// From the loosest to the tightest.
enum class Precedence : std::uint8_t {
  none,
  disjunction,
  conjunction,
  negation,
  test,
  comparison,
  sum,
  product,
  sign,
};

struct Infix {
  std::string_view spelling;
  std::string_view function;
  Precedence precedence;
};

const Infix* find_infix(const Token& token) {
  using enum Precedence;
  static constexpr Infix operators[] = {
      {"OR", "OR", disjunction},
      {"AND", "AND", conjunction},
      {"IS", "IS", test},
      {"=", "EQUALS", comparison},
      {"<>", "NOT_EQUALS", comparison},
      {"!=", "NOT_EQUALS", comparison},
      {"<", "LESS_THAN", comparison},
      {"<=", "LESS_THAN_OR_EQUAL", comparison},
      {">", "GREATER_THAN", comparison},
      {">=", "GREATER_THAN_OR_EQUAL", comparison},
      {"NOT", "NOT", comparison},
      {"IN", "IN", comparison},
      {"BETWEEN", "BETWEEN", comparison},
      {"LIKE", "LIKE", comparison},
      {"+", "plus", sum},
      {"-", "minus", sum},
      {"*", "times", product},
      {"/", "divide", product},
      {"%", "mod", product},
      {"||", "concat", product},
  };
  const auto* found =
      std::ranges::find_if(operators, [&](const Infix& infix) { return token.is(infix.spelling); });
  return found == std::end(operators) ? nullptr : found;
}

QueryError too_deep(ast::Position position) {
  return syntax_error(fmt::format("The expression is nested more than {} deep", sql_depth_max),
                      position);
}

void add_operand(Node& call, Node operand) {
  call.height = std::max(call.height, operand.height + 1);
  call.operands.push_back(std::move(operand));
}

template <class... Nodes>
Node call_node(std::string_view function, ast::Position position, Nodes... operands) {
  Node call{.kind = Node::Kind::call, .position = position, .name = std::string(function)};
  (add_operand(call, std::move(operands)), ...);
  return call;
}

/// As Pinot spells a type in the name of a cast's column.
std::string cast_type_name(std::string_view written) {
  constexpr std::pair<std::string_view, std::string_view> renamed[] = {
      {"INT", "INTEGER"},    {"BIGINT", "LONG"}, {"REAL", "FLOAT"},
      {"VARCHAR", "STRING"}, {"CHAR", "STRING"}, {"VARBINARY", "BYTES"}};
  for (const auto& [from, to] : renamed) {
    if (equals_ignoring_case(written, from)) {
      return std::string(to);
    }
  }
  return to_upper(written);
}

class ExpressionParser {
 public:
  explicit ExpressionParser(TokenStream& tokens) : tokens_(tokens) {}

  /// Reads on for as long as operators bind tighter than `floor`.
  QueryResult<Node> parse(Precedence floor = Precedence::none) {
    if (++depth_ > sql_depth_max) {
      return too_deep(tokens_.position());
    }
    CUVEE_ASSIGN(Node left, parse_prefix());
    while (left.height <= sql_depth_max) {
      const Infix* infix = find_infix(tokens_.peek());
      if (infix == nullptr || infix->precedence <= floor) {
        --depth_;
        return left;
      }
      CUVEE_ASSIGN(left, parse_infix(*infix, std::move(left)));
    }
    return too_deep(left.position);
  }

 private:
  QueryResult<Node> parse_prefix() {
    const ast::Position position = tokens_.position();
    if (at_literal(tokens_)) {
      return parse_literal(tokens_);
    }
    if (tokens_.accept("NOT")) {
      CUVEE_ASSIGN(Node operand, parse(Precedence::negation));
      return call_node("NOT", position, std::move(operand));
    }
    if (tokens_.accept("+")) {
      return parse(Precedence::sign);
    }
    if (tokens_.accept("-")) {
      CUVEE_ASSIGN(Node operand, parse(Precedence::sign));
      return call_node("minus", position, Node{.value = Value::int32(0)}, std::move(operand));
    }
    if (tokens_.accept("(")) {
      CUVEE_ASSIGN(Node inner, parse());
      CUVEE_TRY(tokens_.expect(")"));
      return inner;
    }
    if (tokens_.at_any({"SELECT", "WITH"}) && depth_ > 1) {
      return needs_multi_stage("a subquery", position);
    }
    if (tokens_.peek().is("CASE")) {
      return not_supported("CASE", position);
    }
    const bool names_function = tokens_.peek().is_name() || tokens_.at_any({"LEFT", "RIGHT"});
    return names_function && tokens_.peek(1).is("(") ? parse_call() : parse_column();
  }

  QueryResult<Node> parse_column() {
    Node column{.kind = Node::Kind::column, .position = tokens_.position()};
    while (!tokens_.accept("*")) {
      CUVEE_ASSIGN(column.name, tokens_.expect_name("an expression"));
      if (!tokens_.accept(".")) {
        return column;
      }
      column.qualifier += (column.qualifier.empty() ? "" : ".") + std::exchange(column.name, {});
    }
    column.kind = Node::Kind::star;
    return column;
  }

  QueryResult<Node> parse_call() {
    const Token& name = tokens_.take();
    tokens_.take();
    Node call = call_node(name.content(), name.position);
    if (name.is("CAST")) {
      CUVEE_TRY(parse_cast_operands(call));
    } else if (!tokens_.peek().is(")")) {
      call.distinct = !tokens_.accept("ALL") && tokens_.accept("DISTINCT");
      CUVEE_TRY(parse_operands(call));
    }
    CUVEE_TRY(tokens_.expect(")"));
    if (tokens_.peek().is("OVER")) {
      return needs_multi_stage("a window function", tokens_.position());
    }
    if (tokens_.peek().is("FILTER") && tokens_.peek(1).is("(")) {
      return not_supported("FILTER (WHERE ...)", tokens_.position());
    }
    return call;
  }

  QueryStatus parse_cast_operands(Node& call) {
    CUVEE_TRY(parse_operand(call));
    CUVEE_TRY(tokens_.expect("AS"));
    CUVEE_ASSIGN(const std::string type, tokens_.expect_name("a type"));
    add_operand(call, Node{.value = Value::string(cast_type_name(type))});
    return {};
  }

  QueryStatus parse_operand(Node& call, Precedence floor = Precedence::none) {
    CUVEE_ASSIGN(Node operand, parse(floor));
    add_operand(call, std::move(operand));
    return {};
  }

  QueryStatus parse_operands(Node& call) {
    do {
      CUVEE_TRY(parse_operand(call));
    } while (tokens_.accept(","));
    return {};
  }

  QueryResult<Node> parse_infix(const Infix& infix, Node left) {
    const ast::Position position = tokens_.take().position;
    if (infix.function == "IS") {
      return parse_test(std::move(left), position);
    }
    if (infix.function == "NOT") {
      return parse_negated(std::move(left), position);
    }
    // A chain of ANDs or of ORs is one call, however long it is.
    const bool extends = infix.precedence <= Precedence::conjunction &&
                         left.kind == Node::Kind::call && left.name == infix.function;
    Node call = extends ? std::move(left) : call_node(infix.function, position, std::move(left));
    CUVEE_TRY(parse_right_side(infix, call));
    return call;
  }

  QueryStatus parse_right_side(const Infix& infix, Node& call) {
    if (infix.function == "IN") {
      CUVEE_TRY(tokens_.expect("("));
      CUVEE_TRY(parse_operands(call));
      return tokens_.expect(")");
    }
    CUVEE_TRY(parse_operand(call, infix.precedence));
    if (infix.function == "BETWEEN") {
      CUVEE_TRY(tokens_.expect("AND"));
      return parse_operand(call, infix.precedence);
    }
    if (infix.function == "LIKE" && tokens_.peek().is("ESCAPE")) {
      return not_supported("ESCAPE", tokens_.position());
    }
    return {};
  }

  QueryResult<Node> parse_negated(Node left, ast::Position position) {
    if (!tokens_.at_any({"IN", "BETWEEN", "LIKE"})) {
      return tokens_.unexpected("IN, BETWEEN or LIKE");
    }
    CUVEE_ASSIGN(Node predicate, parse_infix(*find_infix(tokens_.peek()), std::move(left)));
    if (predicate.name == "IN") {
      predicate.name = "NOT_IN";
      return predicate;
    }
    return call_node("NOT", position, std::move(predicate));
  }

  QueryResult<Node> parse_test(Node left, ast::Position position) {
    const std::string prefix = tokens_.accept("NOT") ? "IS_NOT_" : "IS_";
    if (tokens_.peek().is("DISTINCT")) {
      return not_supported("IS DISTINCT FROM", position);
    }
    if (!tokens_.at_any({"NULL", "TRUE", "FALSE"})) {
      return tokens_.unexpected("NULL, TRUE or FALSE");
    }
    return call_node(prefix + to_upper(tokens_.take().text), position, std::move(left));
  }

  TokenStream& tokens_;
  int depth_ = 0;
};

}  // namespace

QueryResult<ast::Node> parse_expression(TokenStream& tokens) {
  return ExpressionParser(tokens).parse();
}

}  // namespace cuvee
