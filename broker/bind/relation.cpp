#include "broker/bind/relation.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/bind/predicates.h"

namespace cuvee {
namespace {

/// How much an expression may grow when definitions are written into it.
constexpr std::size_t substituted_terms_max = 120;

void add_output_columns(const Relation& relation, ColumnTypes& types) {
  using enum Relation::Kind;
  if (relation.kind != aggregate && relation.kind != combine && !relation.inputs.empty()) {
    add_output_columns(relation.inputs[0], types);
  }
  if (relation.kind == join && gives_right_columns(relation.join.kind)) {
    add_output_columns(relation.inputs[1], types);
  }
  if (relation.kind == join && relation.join.kind == JoinKind::mark) {
    types[relation.join.mark] = Type::boolean;
  }
  for (const auto* list : {&relation.keys, &relation.columns}) {
    for (const Definition& column : *list) {
      types[column.name] = column.type;
    }
  }
  for (const WindowCall& call : relation.window.calls) {
    types[call.column.name] = call.column.type;
  }
}

void survey_columns(Relation& relation, ColumnNames& read, ColumnNames& defined) {
  for (Relation& input : relation.inputs) {
    survey_columns(input, read, defined);
  }
  for_each_expression(relation, [&](Expression& expression) { add_columns(expression, read); });
  for (const auto* list : {&relation.keys, &relation.columns}) {
    for (const Definition& column : *list) {
      defined.insert(column.name);
    }
  }
  for (const WindowCall& call : relation.window.calls) {
    defined.insert(call.column.name);
  }
  defined.insert(relation.join.mark);
}

bool is_column(const Expression& expression) {
  return expression.is_identifier() && expression.name != "*";
}

std::size_t terms_added(const Expression& expression, const Replacements& replacements) {
  const auto found =
      is_column(expression) ? replacements.find(expression.name) : replacements.end();
  std::size_t added = found == replacements.end() ? 0 : count_terms(found->second) - 1;
  for (const Expression& operand : expression.operands) {
    added += added > substituted_terms_max ? 0 : terms_added(operand, replacements);
  }
  return added;
}

int height_of(const Expression& expression) {
  int height = 0;
  for (const Expression& operand : expression.operands) {
    height = std::max(height, height_of(operand));
  }
  return height + 1;
}

}  // namespace

std::string ColumnNamer::fresh(const std::string& hint) {
  std::string name = hint.empty() || hint == "*" ? "column" : hint;
  std::erase(name, '#');
  const int use = ++uses_[name];
  return use == 1 && !name.empty() ? name : fmt::format("{}#{}", name, use);
}

Relation step_over(Relation input, Relation::Kind kind) {
  Relation step{.kind = kind};
  step.inputs.push_back(std::move(input));
  return step;
}

Relation filtered(Relation input, std::vector<Expression> conditions) {
  if (conditions.empty()) {
    return input;
  }
  Relation filter = step_over(std::move(input), Relation::Kind::filter);
  filter.conditions = std::move(conditions);
  return filter;
}

Relation extended(Relation input, std::vector<Definition> columns) {
  if (columns.empty()) {
    return input;
  }
  Relation extend = step_over(std::move(input), Relation::Kind::extend);
  extend.columns = std::move(columns);
  return extend;
}

Relation joined(Relation left, Relation right, JoinRule rule) {
  Relation join = step_over(std::move(left), Relation::Kind::join);
  join.inputs.push_back(std::move(right));
  join.join = std::move(rule);
  return join;
}

bool gives_right_columns(JoinKind kind) {
  return kind != JoinKind::semi && kind != JoinKind::anti && kind != JoinKind::mark;
}

ColumnTypes columns_of(const Relation& relation) {
  ColumnTypes types;
  add_output_columns(relation, types);
  return types;
}

ColumnNames outer_columns(const Relation& relation) {
  ColumnNames read;
  ColumnNames defined;
  // The visitors are made for rewriting, but this one changes nothing.
  survey_columns(const_cast<Relation&>(relation), read, defined);
  std::erase_if(read, [&](const std::string& name) { return defined.contains(name); });
  return read;
}

void for_each_expression(JoinRule& rule, const ExpressionVisitor& visit) {
  std::ranges::for_each(rule.conditions, visit);
  for (std::vector<Expression>& doubt : rule.doubts) {
    std::ranges::for_each(doubt, visit);
  }
  if (rule.as_of) {
    visit(*rule.as_of);
  }
}

void for_each_expression(WindowRule& rule, const ExpressionVisitor& visit) {
  std::ranges::for_each(rule.partition_by, visit);
  std::ranges::for_each(rule.order_by, visit, &SortKey::expression);
  for (WindowCall& call : rule.calls) {
    std::ranges::for_each(call.column.expression.operands, visit);
  }
}

void for_each_expression(Relation& relation, const ExpressionVisitor& visit) {
  if (relation.kind == Relation::Kind::extend || relation.kind == Relation::Kind::aggregate) {
    std::ranges::for_each(relation.columns, visit, &Definition::expression);
  }
  std::ranges::for_each(relation.keys, visit, &Definition::expression);
  std::ranges::for_each(relation.conditions, visit);
  std::ranges::for_each(relation.order_by, visit, &SortKey::expression);
  for (std::vector<Expression>& operand : relation.operands) {
    std::ranges::for_each(operand, visit);
  }
  for_each_expression(relation.join, visit);
  for_each_expression(relation.window, visit);
}

void add_columns(const Expression& expression, ColumnNames& names) {
  if (is_column(expression)) {
    names.insert(expression.name);
  }
  for (const Expression& operand : expression.operands) {
    add_columns(operand, names);
  }
}

bool reads_only(const Expression& expression, const ColumnTypes& columns) {
  if (is_column(expression)) {
    return columns.contains(expression.name);
  }
  return std::ranges::all_of(
      expression.operands, [&](const Expression& operand) { return reads_only(operand, columns); });
}

bool reads_any(const Expression& expression, const ColumnNames& names) {
  if (is_column(expression)) {
    return names.contains(expression.name);
  }
  return std::ranges::any_of(expression.operands,
                             [&](const Expression& operand) { return reads_any(operand, names); });
}

Expression substitute(const Expression& expression, const Replacements& replacements) {
  if (!expression.is_function()) {
    const auto found =
        is_column(expression) ? replacements.find(expression.name) : replacements.end();
    return found == replacements.end() ? expression : found->second;
  }
  Expression call = Expression::call(expression.callee(), {});
  call.operands.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) {
    call.operands.push_back(substitute(operand, replacements));
  }
  return call;
}

std::optional<Expression> substitute_if_small(const Expression& expression,
                                              const Replacements& replacements) {
  if (terms_added(expression, replacements) > substituted_terms_max) {
    return std::nullopt;
  }
  Expression result = substitute(expression, replacements);
  return height_of(result) < expression_depth_max / 2 ? std::optional(std::move(result))
                                                      : std::nullopt;
}

Replacements definitions_of(std::span<const Definition> columns) {
  Replacements replacements;
  for (const Definition& column : columns) {
    replacements[column.name] = column.expression;
  }
  return replacements;
}

void add_conjuncts(Expression condition, std::vector<Expression>& conjuncts) {
  if (condition.is_call(Op::logical_and)) {
    for (Expression& operand : condition.operands) {
      add_conjuncts(std::move(operand), conjuncts);
    }
  } else if (!is_boolean_literal(condition, true)) {
    conjuncts.push_back(std::move(condition));
  }
}

Expression conjunction_of(std::vector<Expression> conditions) {
  return Expression::connect(Op::logical_and, std::move(conditions));
}

}  // namespace cuvee
