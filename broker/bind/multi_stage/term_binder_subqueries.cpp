#include <algorithm>

#include <fmt/format.h>

#include "broker/bind/multi_stage/decorrelate.h"
#include "broker/bind/multi_stage/term_binder.h"
#include "broker/bind/multi_stage/typing.h"
#include "broker/sql/errors.h"

// Subqueries in expressions, each of which becomes a join.

namespace cuvee {

QueryResult<BoundRelation> TermBinder::bind_nested(const ast::Node& node) {
  return bind_subquery(*node.query, {&binding_, &scope_, around_.named});
}

QueryResult<Term> TermBinder::bind_scalar_subquery(const ast::Node& node) {
  CUVEE_ASSIGN(BoundRelation bound, bind_nested(node));
  if (bound.outputs.size() != 1) {
    return invalid_at("A subquery that stands for a value must have one column", node.position);
  }
  Term value = bound.outputs[0].term;
  value.is_never_null = false;
  // A subquery is joined when the one column that is its result is read.
  if (value.unrounded) {
    CUVEE_ASSIGN(value, exact_form(std::move(value)));
  }
  subqueries.push_back({value.expression.name, std::move(bound.relation), {JoinKind::single}});
  return bound.outputs[0].term.unrounded ? shown_as_double(std::move(value)) : std::move(value);
}

Term TermBinder::add_mark(Relation relation, rel::Join rule) {
  rule.kind = JoinKind::mark;
  rule.mark = binding_.names.fresh("matched");
  subqueries.push_back({rule.mark, std::move(relation), rule});
  return {Expression::identifier(rule.mark), Type::boolean};
}

QueryResult<Term> TermBinder::bind_exists(const ast::Node& node) {
  CUVEE_ASSIGN(BoundRelation bound, bind_nested(node.operands[0]));
  return add_mark(std::move(bound.relation), {});
}

QueryResult<Term> TermBinder::bind_quantified(const ast::Node& test, const Callee& comparison,
                                              bool for_all, const Clause& clause) {
  const ast::Node& subject = test.operands[0];
  const bool is_row = subject.op == Op::row && comparison.is(Op::equals);
  CUVEE_ASSIGN(const std::vector<Term> values,
               bind_all(is_row ? std::span(subject.operands) : std::span(&subject, 1), clause));
  CUVEE_ASSIGN(BoundRelation bound, bind_nested(test.operands[1]));
  if (bound.outputs.size() != values.size()) {
    return invalid_at(fmt::format("The subquery has {} columns in place of {}",
                                  bound.outputs.size(), values.size()),
                      test.operands[1].position);
  }
  std::vector<Expression> comparisons;
  std::vector<Expression> sides;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (comparison.is(Op::equals)) {
      CUVEE_TRY(check_same_family("IN", values[index], bound.outputs[index].term));
    }
    CUVEE_ASSIGN(Term one, scalar_call(comparison, {values[index], bound.outputs[index].term}));
    sides.insert(sides.end(), one.expression.operands.begin(), one.expression.operands.end());
    comparisons.push_back(std::move(one.expression));
  }
  // A comparison holds for all rows if its opposite holds for none.
  const Expression holds = conjunction_of(std::move(comparisons));
  rel::Join rule;
  add_conjuncts(for_all ? Expression::call(Op::logical_not, {holds}) : holds, rule.conditions);
  for (Expression& side : sides) {
    CUVEE_TRY(binding_.terms.spend(count_terms(holds), test.position));
    rule.null_aware.push_back({Expression::call(Op::is_null, {std::move(side)})});
    if (is_row) {
      rule.null_aware.back().push_back(Expression::call(Op::is_null, {holds}));
    }
  }
  Term mark = add_mark(std::move(bound.relation), std::move(rule));
  return for_all ? library_call(Op::logical_not, {std::move(mark)}) : std::move(mark);
}

QueryResult<Relation> TermBinder::join_subqueries(Relation input, const Expression& expression) {
  ColumnNames needed;
  add_columns(expression, needed);
  // A subquery may compare the result of another, which was then bound before it.
  std::vector<PendingSubquery> chosen;
  for (std::size_t index = subqueries.size(); index-- > 0;) {
    if (needed.contains(subqueries[index].result)) {
      for_each_expression(subqueries[index].rule,
                          [&](Expression& part) { add_columns(part, needed); });
      chosen.push_back(std::move(subqueries[index]));
      subqueries.erase(subqueries.begin() + static_cast<std::ptrdiff_t>(index));
    }
  }
  for (; !chosen.empty(); chosen.pop_back()) {
    CUVEE_ASSIGN(input, join_dependent(std::move(input), std::move(chosen.back().relation),
                                       std::move(chosen.back().rule), binding_.names));
  }
  return input;
}

QueryResult<Relation> TermBinder::keep_rows(Relation input, Expression condition) {
  std::vector<Expression> conjuncts;
  add_conjuncts(std::move(condition), conjuncts);
  std::vector<Expression> left_to_test;
  for (Expression& conjunct : conjuncts) {
    const bool is_negated = conjunct.is_call(Op::logical_not);
    const Expression& tested = is_negated ? conjunct.operands[0] : conjunct;
    const auto subquery = std::ranges::find(subqueries, tested.name, &PendingSubquery::result);
    // Where only true counts, a null mark is as good as no match.
    const bool joins_alone = tested.is_identifier() && subquery != subqueries.end() &&
                             subquery->rule.kind == JoinKind::mark &&
                             (!is_negated || subquery->rule.null_aware.empty());
    if (joins_alone) {
      subquery->rule = {is_negated ? JoinKind::anti : JoinKind::semi,
                        std::move(subquery->rule.conditions)};
    }
    CUVEE_ASSIGN(input, join_subqueries(std::move(input), conjunct));
    if (!joins_alone) {
      left_to_test.push_back(std::move(conjunct));
    }
  }
  return filtered(std::move(input), std::move(left_to_test));
}

}  // namespace cuvee
