#include "broker/bind/relation.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/bind/predicates.h"

namespace cuvee {
namespace {

/// How much an expression may grow when definitions are written into it.
constexpr std::size_t substituted_terms_max = 120;

void add_output_columns(const Relation& relation, ColumnTypes& types) {
  if (!relation.is<rel::Aggregate>() && !relation.is<rel::SetOperation>() &&
      !relation.inputs.empty()) {
    add_output_columns(relation.inputs[0], types);
  }
  if (const auto* join = relation.as<rel::Join>(); join && gives_right_columns(join->kind)) {
    add_output_columns(relation.inputs[1], types);
  }
  for_each_definition(relation,
                      [&](const Definition& column) { types[column.name] = column.type; });
}

void add_nodes(Relation& relation, std::vector<Relation*>& nodes) {
  nodes.push_back(&relation);
  for (Relation& input : relation.inputs) {
    add_nodes(input, nodes);
  }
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

Relation filtered(Relation input, std::vector<Expression> conditions) {
  return conditions.empty() ? std::move(input)
                            : node_over(std::move(input), rel::Filter{std::move(conditions)});
}

Relation extended(Relation input, std::vector<Definition> columns) {
  return columns.empty() ? std::move(input)
                         : node_over(std::move(input), rel::Extend{std::move(columns)});
}

Relation joined(Relation left, Relation right, rel::Join rule) {
  Relation join = node_over(std::move(left), std::move(rule));
  join.inputs.push_back(std::move(right));
  return join;
}

std::vector<Relation*> nodes_of(Relation& tree) {
  std::vector<Relation*> nodes;
  add_nodes(tree, nodes);
  return nodes;
}

bool gives_right_columns(JoinKind kind) {
  return kind != JoinKind::semi && kind != JoinKind::anti && kind != JoinKind::mark;
}

ColumnTypes columns_of(const Relation& relation) {
  ColumnTypes types;
  add_output_columns(relation, types);
  return types;
}

ColumnNames outer_columns(Relation& relation) {
  ColumnNames read;
  ColumnNames defined;
  for (Relation* node : nodes_of(relation)) {
    for_each_expression(*node, [&](Expression& expression) { add_columns(expression, read); });
    for_each_definition(*node, [&](const Definition& column) { defined.insert(column.name); });
  }
  std::erase_if(read, [&](const std::string& name) { return defined.contains(name); });
  return read;
}

void for_each_definition(const Relation& relation,
                         const std::function<void(const Definition&)>& visit) {
  const auto visit_node = [&]<class Node>(const Node& node) {
    if constexpr (requires { node.columns; }) {
      std::ranges::for_each(node.columns, std::cref(visit));
    } else if constexpr (std::same_as<Node, rel::Aggregate>) {
      std::ranges::for_each(node.keys, std::cref(visit));
      std::ranges::for_each(node.calls, std::cref(visit));
    } else if constexpr (std::same_as<Node, rel::Window>) {
      std::ranges::for_each(node.calls, std::cref(visit), &WindowCall::column);
    } else if constexpr (std::same_as<Node, rel::Join>) {
      if (node.kind == JoinKind::mark) {
        visit({node.mark, {}, Type::boolean});
      }
    }
  };
  std::visit(visit_node, relation.node);
}

void for_each_expression(rel::Join& rule, const ExpressionVisitor& visit) {
  std::ranges::for_each(rule.conditions, visit);
  for (std::vector<Expression>& conditions : rule.null_aware) {
    std::ranges::for_each(conditions, visit);
  }
  if (rule.as_of) {
    visit(*rule.as_of);
  }
}

void for_each_expression(rel::Window& rule, const ExpressionVisitor& visit) {
  std::ranges::for_each(rule.partition_by, visit);
  std::ranges::for_each(rule.order_by, visit, &SortKey::expression);
  for (WindowCall& call : rule.calls) {
    std::ranges::for_each(call.column.expression.operands, visit);
  }
}

void for_each_expression(Relation& relation, const ExpressionVisitor& visit) {
  if (auto* filter = relation.as<rel::Filter>()) {
    std::ranges::for_each(filter->conditions, visit);
  } else if (auto* extend = relation.as<rel::Extend>()) {
    std::ranges::for_each(extend->columns, visit, &Definition::expression);
  } else if (auto* aggregate = relation.as<rel::Aggregate>()) {
    std::ranges::for_each(aggregate->calls, visit, &Definition::expression);
    std::ranges::for_each(aggregate->keys, visit, &Definition::expression);
  } else if (auto* window = relation.as<rel::Window>()) {
    for_each_expression(*window, visit);
  } else if (auto* join = relation.as<rel::Join>()) {
    for_each_expression(*join, visit);
  } else if (auto* order = relation.as<rel::Order>()) {
    std::ranges::for_each(order->keys, visit, &SortKey::expression);
  } else if (auto* operation = relation.as<rel::SetOperation>()) {
    for (std::vector<Expression>& operand : operation->operands) {
      std::ranges::for_each(operand, visit);
    }
  }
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
  const auto replace = [&](const Expression& operand) { return substitute(operand, replacements); };
  return Expression::call(expression.callee(), transformed(expression.operands, replace));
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

std::vector<SortKey> without_redundant_keys(std::vector<SortKey> keys) {
  ExpressionList seen;
  std::vector<SortKey> deciding;
  for (SortKey& key : keys) {
    if (!key.expression.is_literal() && seen.add_once(key.expression) == deciding.size()) {
      deciding.push_back(std::move(key));
    }
  }
  return deciding;
}

}  // namespace cuvee
