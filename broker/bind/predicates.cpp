#include "broker/bind/predicates.h"

#include <algorithm>
#include <iterator>
#include <span>

#include <fmt/format.h>

#include "broker/compute/functions/functions.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

Expression equals_true(Expression condition) {
  return Expression::call(Op::equals, {std::move(condition), Expression::boolean(true)});
}

/// Gives a literal the form that a server reads back as the same value.
Value as_filter_literal(Value value) {
  if (value.type() == Type::bytes) {
    return Value::string(to_hex(value.as_text()));
  }
  return value.type() == Type::timestamp ? Value::int64(value.as_integer()) : value;
}

/// Servers pass over the ESCAPE of a LIKE in a filter, and know only the backslash.
QueryResult<Expression> without_escape(Expression like) {
  const std::string escape = to_string(like.operands[2].value);
  if (escape.size() != 1 || like.operands[1].value.type() != Type::string) {
    return validation_error("LIKE needs a literal pattern, and one ASCII character as its ESCAPE");
  }
  const std::string written = to_string(like.operands[1].value);
  std::string pattern;
  for (std::size_t at = 0; at < written.size(); ++at) {
    const char next = written[at + 1];
    if (written[at] == escape[0] && (next == '%' || next == '_' || next == escape[0])) {
      pattern += next == '%' || next == '_' ? "\\" : "";
      ++at;
    } else if ((written[at] == '%' || written[at] == '_') && pattern.ends_with('\\')) {
      return validation_error("Pinot's servers have no LIKE for a backslash before a wildcard");
    }
    pattern += written[at];
  }
  like.operands = {std::move(like.operands[0]), Expression::text(pattern)};
  return like;
}

/// A filter keeps a row only if it is true, so an unknown part may be taken as false, or as true
/// where it stands under an odd number of NOTs. `negated` says which.
struct FilterRewriter {
  [[nodiscard]] QueryResult<Expression> rewrite(const Expression& condition, bool negated) const {
    if (condition.is_literal() && condition.value.is_null()) {
      return Expression::boolean(negated);
    }
    if (condition.is_call(Op::logical_and, Op::logical_or)) {
      return rewrite_connective(condition, negated);
    }
    if (condition.is_call(Op::logical_not)) {
      CUVEE_ASSIGN(Expression inner, rewrite(condition.operands[0], !negated));
      return inner.is_literal() ? Expression::boolean(is_boolean_literal(inner, false))
                                : Expression::call(Op::logical_not, {std::move(inner)});
    }
    if (is_comparison(condition.op)) {
      return rewrite_comparison(condition, negated);
    }
    if (condition.is_call(Op::like) && condition.operands.size() == 3) {
      return without_escape(condition);
    }
    if (condition.is_literal() && condition.value.type() != Type::boolean) {
      return parsing_error(fmt::format("{} is not a condition", to_string(condition)));
    }
    const bool is_predicate =
        condition.is_literal() ||
        condition.is_call(OpFamily::null_test, OpFamily::pattern, Op::json_match);
    return is_predicate ? condition : equals_true(condition);
  }

  [[nodiscard]] QueryResult<Expression> rewrite_connective(const Expression& connective,
                                                           bool negated) const {
    const bool decisive = connective.op == Op::logical_or;
    bool is_decided = false;
    std::vector<Expression> parts;
    for (const Expression& operand : connective.operands) {
      CUVEE_ASSIGN(Expression part, rewrite(operand, negated));
      if (part.is_literal()) {
        is_decided = is_decided || is_boolean_literal(part, decisive);
      } else if (part.op == connective.op) {
        std::ranges::move(part.operands, std::back_inserter(parts));
      } else {
        parts.push_back(std::move(part));
      }
    }
    if (is_decided || parts.empty()) {
      return Expression::boolean(is_decided == decisive);
    }
    return Expression::connect(connective.op, std::move(parts));
  }

  [[nodiscard]] QueryResult<Expression> rewrite_comparison(Expression comparison,
                                                           bool negated) const {
    const bool is_binary = !comparison.is_call(Op::between, OpFamily::membership);
    if (is_binary && comparison.operands[0].is_literal()) {
      comparison = mirrored(std::move(comparison));
    }
    if (is_binary && !comparison.operands[1].is_literal()) {
      return compare_sides(std::move(comparison));
    }
    for (Expression& operand : std::span(comparison.operands).subspan(1)) {
      if (!operand.is_literal() || operand.value.is_null()) {
        return needs_multi_stage(fmt::format("{} on the right side of {}",
                                             operand.is_literal() ? "NULL" : to_string(operand),
                                             comparison.spelling()));
      }
      operand.value = as_filter_literal(std::move(operand.value));
    }
    const Expression left = comparison.operands[0];
    CUVEE_ASSIGN(const Evaluator typed, Evaluator::compile(left, layout, semantics));
    std::variant<Expression, bool> fitted = fit_to_integers(std::move(comparison), typed.type());
    const bool* outcome = std::get_if<bool>(&fitted);
    if (outcome == nullptr) {
      return std::get<Expression>(std::move(fitted));
    }
    if (!semantics.null_handling || *outcome == negated) {
      return Expression::boolean(*outcome);
    }
    return Expression::call(*outcome ? Op::is_not_null : Op::is_null, {left});
  }

  /// Pinot's broker subtracts one side from the other, which rounds a LONG through a DOUBLE. We
  /// copy that only where it makes a server read text as a number.
  [[nodiscard]] QueryResult<Expression> compare_sides(Expression comparison) const {
    CUVEE_ASSIGN(const auto sides, compile_all(comparison.operands, layout, semantics));
    const auto [first, second] = std::minmax({sides[0].type(), sides[1].type()});
    if ((second == Type::string || second == Type::json) && first != second &&
        (is_numeric(first) || first == Type::string)) {
      comparison.operands = {Expression::call(Op::minus, std::move(comparison.operands)),
                             Expression::literal(Value::int32(0))};
      return comparison;
    }
    return equals_true(std::move(comparison));
  }

  const Layout& layout;
  Semantics semantics;
};

}  // namespace

QueryResult<Expression> to_filter(const Expression& condition, const Layout& layout,
                                  Semantics semantics) {
  return FilterRewriter{layout, semantics}.rewrite(condition, false);
}

Expression mirrored(Expression comparison) {
  comparison.op = traits_of(comparison.op).mirrored;
  std::swap(comparison.operands[0], comparison.operands[1]);
  return comparison;
}

bool is_boolean_literal(const Expression& expression, bool value) {
  return expression == Expression::boolean(value);
}

}  // namespace cuvee
