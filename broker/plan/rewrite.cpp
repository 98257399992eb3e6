#include "broker/plan/planner.h"

#include <algorithm>

#include "broker/base/probe.h"

namespace cuvee {
namespace {

using Conditions = std::vector<Expression>;

/// Bounds the copies of conditions that the inputs of a set operation get. The rest stay above it.
constexpr std::size_t copied_terms_max = 2 * sql_terms_max;

Relation push_down(Relation relation, Conditions conditions);

/// Removes and gives the conditions that read nothing but `columns`.
Conditions take_within(Conditions& conditions, const ColumnTypes& columns) {
  Conditions taken;
  Conditions rest;
  for (Expression& condition : conditions) {
    (reads_only(condition, columns) ? taken : rest).push_back(std::move(condition));
  }
  conditions = std::move(rest);
  return taken;
}

/// Removes the conditions that read only `columns` once `replacements` are made, and gives them
/// with the replacements made.
Conditions take_translated(Conditions& conditions, const Replacements& replacements,
                           const ColumnTypes& columns) {
  Conditions taken;
  std::erase_if(conditions, [&](const Expression& condition) {
    std::optional<Expression> translated = substitute_if_small(condition, replacements);
    const bool fits = translated && reads_only(*translated, columns);
    if (fits) {
      add_conjuncts(*std::move(translated), taken);
    }
    return fits;
  });
  return taken;
}

void append(Conditions more, Conditions& conditions) {
  std::ranges::move(more, std::back_inserter(conditions));
}

bool is_plain_inner_join(const Relation& relation) {
  const auto* join = relation.as<rel::Join>();
  return join && join->kind == JoinKind::inner && !join->as_of && join->anchor == 0;
}

void flatten_joins(Relation relation, std::vector<Relation>& inputs, Conditions& conditions) {
  auto* filter = relation.as<rel::Filter>();
  if (!filter && !is_plain_inner_join(relation)) {
    inputs.push_back(std::move(relation));
    return;
  }
  append(std::move(filter ? filter->conditions : relation.as<rel::Join>()->conditions), conditions);
  for (Relation& input : relation.inputs) {
    flatten_joins(std::move(input), inputs, conditions);
  }
}

Relation push_into_inner_joins(Relation relation, Conditions conditions) {
  std::vector<Relation> inputs;
  flatten_joins(std::move(relation), inputs, conditions);
  for (Relation& input : inputs) {
    Conditions own = take_within(conditions, columns_of(input));
    input = push_down(std::move(input), std::move(own));
  }
  return order_joins(std::move(inputs), std::move(conditions));
}

/// Whether the condition cannot be true when all of `columns` are null.
bool rejects_nulls(const Expression& condition, const ColumnTypes& columns) {
  const auto is_theirs = [&](const Expression& operand) {
    return operand.is_identifier() && columns.contains(operand.name);
  };
  if (condition.is_call(Op::in, Op::is_not_null, Op::like)) {
    return is_theirs(condition.operands[0]);
  }
  return is_comparison(condition.op) && std::ranges::any_of(condition.operands, is_theirs);
}

Relation push_into_join(Relation relation, Conditions conditions) {
  rel::Join& rule = *relation.as<rel::Join>();
  const ColumnTypes left = columns_of(relation.inputs[0]);
  const ColumnTypes right = columns_of(relation.inputs[1]);
  if (rule.kind == JoinKind::left &&
      std::ranges::any_of(conditions, [&](const Expression& condition) {
        return rejects_nulls(condition, right);
      })) {
    CUVEE_PROBE("plan.left_join_made_inner");
    rule.kind = JoinKind::inner;
  }
  if (is_plain_inner_join(relation)) {
    return push_into_inner_joins(std::move(relation), std::move(conditions));
  }
  Conditions for_left;
  Conditions for_right;
  if (rule.kind != JoinKind::full) {
    for_left = take_within(conditions, left);
  }
  if (rule.kind != JoinKind::full && rule.null_aware.empty()) {
    for_right = take_within(rule.conditions, right);
  }
  relation.inputs[0] = push_down(std::move(relation.inputs[0]), std::move(for_left));
  relation.inputs[1] = push_down(std::move(relation.inputs[1]), std::move(for_right));
  return filtered(std::move(relation), std::move(conditions));
}

Relation push_into_set_operation(Relation relation, Conditions conditions) {
  const rel::SetOperation& operation = *relation.as<rel::SetOperation>();
  ColumnNames converted;
  for (const std::vector<Expression>& operand : operation.operands) {
    for (std::size_t index = 0; index < operand.size(); ++index) {
      if (operand[index].is_function()) {
        converted.insert(operation.columns[index].name);
      }
    }
  }
  const std::size_t copies = std::ranges::count_if(
      nodes_of(relation), [](const Relation* node) { return node->inputs.empty(); });
  std::size_t terms = 0;
  Conditions passing;
  Conditions kept;
  for (Expression& condition : conditions) {
    const std::size_t more = copies * count_terms(condition);
    const bool passes = !reads_any(condition, converted) && terms + more <= copied_terms_max;
    terms += passes ? more : 0;
    (passes ? passing : kept).push_back(std::move(condition));
  }
  for (std::size_t input = 0; input < relation.inputs.size(); ++input) {
    Replacements replacements;
    for (std::size_t index = 0; index < operation.columns.size(); ++index) {
      replacements[operation.columns[index].name] = operation.operands[input][index];
    }
    Conditions own;
    for (const Expression& condition : passing) {
      own.push_back(substitute(condition, replacements));
    }
    relation.inputs[input] = push_down(std::move(relation.inputs[input]), std::move(own));
  }
  return filtered(std::move(relation), std::move(kept));
}

/// Whether one of `in_keys` is the elements of a multi-value column. A row then has a group for
/// each of its elements, and a filter would keep or drop them all.
bool has_multi_value_key(Relation& relation, const ColumnNames& in_keys) {
  bool found = false;
  for (const Relation* node : nodes_of(relation)) {
    for_each_definition(*node, [&](const Definition& column) {
      found = found || (column.expression.is_call(array_to_mv) && in_keys.contains(column.name));
    });
  }
  return found;
}

/// Removes and gives the conditions that mean the same below a node with one input.
Conditions take_passing(Relation& relation, Conditions& conditions) {
  Relation& input = relation.inputs[0];
  const auto* order = relation.as<rel::Order>();
  if (conditions.empty() || (order && order->cuts_rows())) {
    return {};
  }
  if (const auto* extend = relation.as<rel::Extend>(); extend || order) {
    return take_translated(conditions, extend ? definitions_of(extend->columns) : Replacements(),
                           columns_of(input));
  }
  // Whole partitions or groups may be dropped early.
  ColumnTypes shared;
  if (const auto* window = relation.as<rel::Window>()) {
    for (const Expression& key : window->partition_by) {
      if (key.is_identifier()) {
        shared[key.name] = {};
      }
    }
    return take_within(conditions, shared);
  }
  const std::vector<Definition>& keys = relation.as<rel::Aggregate>()->keys;
  ColumnNames in_keys;
  for (const Definition& key : keys) {
    shared[key.name] = {};
    add_columns(key.expression, in_keys);
  }
  if (keys.empty() || has_multi_value_key(input, in_keys)) {
    return {};
  }
  Conditions on_keys = take_within(conditions, shared);
  Conditions passing = take_translated(on_keys, definitions_of(keys), columns_of(input));
  append(std::move(on_keys), conditions);
  return passing;
}

Relation push_down(Relation relation, Conditions conditions) {
  if (auto* filter = relation.as<rel::Filter>()) {
    append(std::move(conditions), filter->conditions);
    return push_down(std::move(relation.inputs[0]), std::move(filter->conditions));
  }
  if (relation.is<rel::Join>()) {
    return push_into_join(std::move(relation), std::move(conditions));
  }
  if (relation.is<rel::SetOperation>()) {
    return push_into_set_operation(std::move(relation), std::move(conditions));
  }
  if (!relation.inputs.empty()) {
    Conditions passing = take_passing(relation, conditions);
    relation.inputs[0] = push_down(std::move(relation.inputs[0]), std::move(passing));
  }
  return filtered(std::move(relation), std::move(conditions));
}

}  // namespace

Relation rewrite(Relation relation) { return push_down(std::move(relation), {}); }

}  // namespace cuvee
