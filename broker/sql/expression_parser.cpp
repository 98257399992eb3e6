#include "broker/sql/productions.h"

#include <algorithm>
#include <utility>

#include "broker/sql/errors.h"
#include "broker/sql/parser.h"

namespace cuvee {
namespace {

using ast::Node;

/// The levels of precedence, from the loosest to the tightest.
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
  subscript,
};

struct Infix {
  std::string_view spelling;
  Op op;
  Precedence precedence;
  std::string_view function = {};  ///< The library function that it calls, if it has no Op.
};

const Infix* find_infix(const Token& token) {
  using enum Precedence;
  static constexpr Infix operators[] = {
      {"OR", Op::logical_or, disjunction},
      {"AND", Op::logical_and, conjunction},
      {"IS", Op::none, test},
      {"=", Op::equals, comparison},
      {"<>", Op::not_equals, comparison},
      {"!=", Op::not_equals, comparison},
      {"<", Op::less, comparison},
      {"<=", Op::less_or_equal, comparison},
      {">", Op::greater, comparison},
      {">=", Op::greater_or_equal, comparison},
      {"NOT", Op::logical_not, comparison},
      {"IN", Op::in, comparison},
      {"BETWEEN", Op::between, comparison},
      {"LIKE", Op::like, comparison},
      {"ILIKE", Op::like, comparison},
      {"+", Op::plus, sum},
      {"-", Op::minus, sum},
      {"*", Op::times, product},
      {"/", Op::divide, product},
      {"%", Op::mod, product},
      {"||", Op::none, product, "concat"},
      {"[", Op::none, subscript, "item"},
  };
  const auto* found =
      std::ranges::find_if(operators, [&](const Infix& infix) { return token.is(infix.spelling); });
  return found == std::end(operators) ? nullptr : found;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(TokenStream& tokens) : tokens_(tokens) {}

  /// Reads on for as long as operators bind tighter than `floor`.
  QueryResult<Node> parse(Precedence floor = Precedence::none) {
    CUVEE_TRY(tokens_.descend());
    CUVEE_ASSIGN(Node left, parse_prefix());
    while (left.height <= sql_depth_max) {
      const Infix* infix = find_infix(tokens_.peek());
      if (infix == nullptr || infix->precedence <= floor) {
        tokens_.ascend();
        return left;
      }
      CUVEE_ASSIGN(left, parse_infix(*infix, std::move(left)));
    }
    return nested_too_deep(left.position);
  }

 private:
  QueryResult<Node> parse_prefix() {
    const ast::Position position = tokens_.position();
    if (at_literal(tokens_)) {
      return parse_literal(tokens_);
    }
    if (tokens_.accept("NOT")) {
      CUVEE_ASSIGN(Node operand, parse(Precedence::negation));
      return call_node(Op::logical_not, position, std::move(operand));
    }
    if (tokens_.at_any({"+", "-"})) {
      return parse_signed(position);
    }
    if (tokens_.peek().is("(")) {
      return at_subquery(tokens_) ? parse_subquery() : parse_bracketed();
    }
    if (tokens_.peek(1).is("(") && tokens_.accept("EXISTS")) {
      CUVEE_ASSIGN(Node subquery, parse_subquery());
      return call_node(Op::exists, position, std::move(subquery));
    }
    if (tokens_.peek(1).is("[") && tokens_.accept("ARRAY")) {
      return parse_array(position);
    }
    if (tokens_.peek().is("INTERVAL") && tokens_.peek(1).kind == Token::Kind::string) {
      return not_supported("INTERVAL", position);
    }
    if (tokens_.peek().is("CASE")) {
      return parse_case(tokens_);
    }
    if (tokens_.peek().is("{") && tokens_.peek(1).is("FN")) {
      return parse_escaped_call(tokens_);
    }
    const bool names_function =
        tokens_.peek().is_name() || tokens_.at_any({"LEFT", "RIGHT", "AND", "OR"});
    return names_function && tokens_.peek(1).is("(") ? parse_call(tokens_) : parse_column();
  }

  QueryResult<Node> parse_signed(ast::Position position) {
    const bool negates = tokens_.take().is("-");
    CUVEE_ASSIGN(Node operand, parse(Precedence::sign));
    if (negates && operand.value.type() == Type::int32 && operand.value.as_integer() >= 0) {
      return Node{.position = position,
                  .value = Value::integer(Type::int32, -operand.value.as_integer())};
    }
    if (operand.kind != Node::Kind::literal) {
      tokens_.note_multi_stage(invalid_at(
          negates ? "Unsupported function: minusprefix. A single-stage query needs 0 - x for the -x"
                  : "Unsupported function: plusprefix. A single-stage query needs x for the +x",
          position));
    }
    return negates
               ? call_node(Op::minus, position, Node{.value = Value::int32(0)}, std::move(operand))
               : std::move(operand);
  }

  QueryResult<Node> parse_subquery() {
    Node node{.kind = Node::Kind::subquery, .position = tokens_.position()};
    CUVEE_ASSIGN(node.query, parse_bracketed_query(tokens_));
    return node;
  }

  QueryResult<Node> parse_bracketed() {
    Node row = call_node(Op::row, tokens_.take().position);
    CUVEE_TRY(parse_operands(tokens_, row));
    CUVEE_TRY(tokens_.expect(")"));
    return row.operands.size() == 1 ? std::move(row.operands[0]) : std::move(row);
  }

  QueryResult<Node> parse_array(ast::Position position) {
    tokens_.take();
    Node array = named_call_node("arrayvalueconstructor", position);
    if (!tokens_.peek().is("]")) {
      CUVEE_TRY(parse_operands(tokens_, array));
    }
    CUVEE_TRY(tokens_.expect("]"));
    return array;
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

  QueryStatus parse_operand(Node& call, Precedence floor = Precedence::none) {
    CUVEE_ASSIGN(Node operand, parse(floor));
    add_operand(call, std::move(operand));
    return {};
  }

  QueryResult<Node> parse_infix(const Infix& infix, Node left) {
    const ast::Position position = tokens_.take().position;
    if (infix.precedence == Precedence::test) {
      return parse_test(std::move(left), position);
    }
    if (infix.op == Op::logical_not) {
      return parse_negated(std::move(left), position);
    }
    if (infix.spelling == "||") {
      tokens_.note_multi_stage(invalid_at(
          "Unsupported function: ||. A single-stage query needs concat(a, b) for the a || b",
          position));
    }
    // A chain of ANDs or of ORs is one call, however long it is.
    const bool extends = infix.precedence <= Precedence::conjunction && left.op == infix.op &&
                         (left.is_infix || left.name == spelling_of(infix.op));
    Node call = extends ? std::move(left) : call_node(infix.op, position, std::move(left));
    call.name = infix.function;
    call.is_infix = true;
    CUVEE_TRY(parse_right_side(infix, call));
    return call;
  }

  QueryStatus parse_right_side(const Infix& infix, Node& call) {
    if (infix.op == Op::in && at_subquery(tokens_)) {
      CUVEE_ASSIGN(Node subquery, parse_subquery());
      add_operand(call, std::move(subquery));
      return {};
    }
    if (infix.op == Op::in) {
      CUVEE_TRY(tokens_.expect("("));
      CUVEE_TRY(parse_operands(tokens_, call));
      return tokens_.expect(")");
    }
    if (infix.precedence == Precedence::subscript) {
      CUVEE_TRY(parse_operand(call));
      return tokens_.expect("]");
    }
    if (infix.op == Op::between) {
      return parse_bounds(call);
    }
    if (infix.precedence == Precedence::comparison && tokens_.at_any({"ALL", "ANY", "SOME"}) &&
        at_subquery(tokens_, 1)) {
      const Op quantifier = tokens_.take().is("ALL") ? Op::all : Op::some;
      CUVEE_ASSIGN(Node subquery, parse_subquery());
      add_operand(call, std::move(subquery));
      const ast::Position position = call.position;
      call = call_node(quantifier, position, std::move(call));
      return {};
    }
    CUVEE_TRY(parse_operand(call, infix.precedence));
    if (infix.op == Op::like && tokens_.accept("ESCAPE")) {
      return parse_operand(call, infix.precedence);
    }
    return {};
  }

  QueryStatus parse_bounds(Node& between) {
    if (tokens_.peek().is("SYMMETRIC")) {
      tokens_.note_multi_stage("BETWEEN SYMMETRIC");
      between.op = Op::between_symmetric;
    }
    if (tokens_.at_any({"SYMMETRIC", "ASYMMETRIC"})) {
      tokens_.take();
    }
    CUVEE_TRY(parse_operand(between, Precedence::comparison));
    CUVEE_TRY(tokens_.expect("AND"));
    return parse_operand(between, Precedence::comparison);
  }

  QueryResult<Node> parse_negated(Node left, ast::Position position) {
    if (!tokens_.at_any({"IN", "BETWEEN", "LIKE", "ILIKE"})) {
      return tokens_.unexpected("IN, BETWEEN or LIKE");
    }
    CUVEE_ASSIGN(Node predicate, parse_infix(*find_infix(tokens_.peek()), std::move(left)));
    if (predicate.op == Op::in) {
      predicate.op = Op::not_in;
      return predicate;
    }
    return call_node(Op::logical_not, position, std::move(predicate));
  }

  QueryResult<Node> parse_test(Node left, ast::Position position) {
    const bool negated = tokens_.accept("NOT");
    if (tokens_.accept("DISTINCT")) {
      CUVEE_TRY(tokens_.expect("FROM"));
      Node call = call_node(negated ? Op::is_not_distinct_from : Op::is_distinct_from, position,
                            std::move(left));
      CUVEE_TRY(parse_operand(call, Precedence::comparison));
      return call;
    }
    if (tokens_.accept("NULL") || tokens_.accept("UNKNOWN")) {
      return call_node(negated ? Op::is_not_null : Op::is_null, position, std::move(left));
    }
    if (tokens_.accept("TRUE")) {
      return call_node(negated ? Op::is_not_true : Op::is_true, position, std::move(left));
    }
    if (tokens_.accept("FALSE")) {
      return call_node(negated ? Op::is_not_false : Op::is_false, position, std::move(left));
    }
    return tokens_.unexpected("NULL, TRUE or FALSE");
  }

  TokenStream& tokens_;
};

}  // namespace

QueryResult<ast::Node> parse_expression(TokenStream& tokens) {
  return ExpressionParser(tokens).parse();
}

QueryResult<ast::Node> parse_plain_expression(std::string_view text, TimeOfDay now,
                                              DefaultZone zone) {
  CUVEE_ASSIGN(std::vector<Token> all_tokens, tokenize(text));
  TokenStream tokens(std::move(all_tokens), now, zone);
  CUVEE_ASSIGN(ast::Node node, parse_expression(tokens));
  if (!tokens.at_end() || tokens.multi_stage_note()) {
    return tokens.unexpected("the end of a plain expression");
  }
  return node;
}

}  // namespace cuvee
