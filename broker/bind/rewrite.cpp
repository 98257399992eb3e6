#include "broker/bind/rewrite.h"

#include <algorithm>

#include "broker/base/probe.h"
#include "broker/compute/filter.h"

namespace cuvee {
namespace {

using Conditions = std::vector<Expression>;

/// Bounds the copies of conditions that the inputs of a set operation get. The rest stay above it.
constexpr std::size_t copied_terms_max = 2 * sql_terms_max;

Relation push_down(Relation relation, Conditions conditions);

/// Removes and gives those that read nothing but `columns`.
Conditions take_within(Conditions& conditions, const ColumnTypes& columns) {
  Conditions taken;
  Conditions rest;
  for (Expression& condition : conditions) {
    (reads_only(condition, columns) ? taken : rest).push_back(std::move(condition));
  }
  conditions = std::move(rest);
  return taken;
}

/// Removes those that can be said in `columns` once `replacements` are made, and gives them so.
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
  return relation.kind == Relation::Kind::join && relation.join.kind == JoinKind::inner &&
         !relation.join.as_of && relation.anchor == 0;
}

void flatten_joins(Relation relation, std::vector<Relation>& inputs, Conditions& conditions) {
  if (relation.kind != Relation::Kind::filter && !is_plain_inner_join(relation)) {
    inputs.push_back(std::move(relation));
    return;
  }
  append(std::move(relation.conditions), conditions);
  append(std::move(relation.join.conditions), conditions);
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

/// Whether it cannot be true when all of `columns` are null.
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
  JoinRule& rule = relation.join;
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
  if (rule.kind != JoinKind::full && rule.doubts.empty()) {
    for_right = take_within(rule.conditions, right);
  }
  relation.inputs[0] = push_down(std::move(relation.inputs[0]), std::move(for_left));
  relation.inputs[1] = push_down(std::move(relation.inputs[1]), std::move(for_right));
  return filtered(std::move(relation), std::move(conditions));
}

std::size_t count_sources(const Relation& relation) {
  std::size_t sources = relation.inputs.empty() ? 1 : 0;
  for (const Relation& input : relation.inputs) {
    sources += count_sources(input);
  }
  return sources;
}

Relation push_into_combination(Relation relation, Conditions conditions) {
  ColumnNames converted;
  for (const std::vector<Expression>& operand : relation.operands) {
    for (std::size_t index = 0; index < operand.size(); ++index) {
      if (operand[index].is_function()) {
        converted.insert(relation.columns[index].name);
      }
    }
  }
  const std::size_t copies = count_sources(relation);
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
    for (std::size_t index = 0; index < relation.columns.size(); ++index) {
      replacements[relation.columns[index].name] = relation.operands[input][index];
    }
    Conditions own;
    for (const Expression& condition : passing) {
      own.push_back(substitute(condition, replacements));
    }
    relation.inputs[input] = push_down(std::move(relation.inputs[input]), std::move(own));
  }
  return filtered(std::move(relation), std::move(kept));
}

/// Removes and gives the conditions that mean the same below a step with one input.
Conditions take_passing(const Relation& relation, Conditions& conditions) {
  if (conditions.empty() || relation.cuts_rows()) {
    return {};
  }
  if (relation.kind == Relation::Kind::extend || relation.kind == Relation::Kind::order) {
    return take_translated(conditions, definitions_of(relation.columns),
                           columns_of(relation.inputs[0]));
  }
  // Whole groups or partitions may be dropped early.
  ColumnTypes shared;
  for (const Expression& key : relation.window.partition_by) {
    if (key.is_identifier()) {
      shared[key.name] = {};
    }
  }
  if (relation.kind == Relation::Kind::window) {
    return take_within(conditions, shared);
  }
  for (const Definition& key : relation.keys) {
    shared[key.name] = {};
  }
  if (shared.empty()) {
    return {};
  }
  Conditions on_keys = take_within(conditions, shared);
  Conditions passing =
      take_translated(on_keys, definitions_of(relation.keys), columns_of(relation.inputs[0]));
  append(std::move(on_keys), conditions);
  return passing;
}

/// A row then has a group for each of its elements, and a filter would keep or drop them all.
bool has_multi_value_key(const Relation& relation, const ColumnNames& in_keys) {
  const auto is_key = [&](const Definition& column) {
    return column.expression.is_call(array_to_mv) && in_keys.contains(column.name);
  };
  return std::ranges::any_of(relation.columns, is_key) ||
         std::ranges::any_of(relation.inputs, [&](const Relation& input) {
           return has_multi_value_key(input, in_keys);
         });
}

Relation push_down(Relation relation, Conditions conditions) {
  if (relation.inputs.empty()) {
    return filtered(std::move(relation), std::move(conditions));
  }
  if (relation.kind == Relation::Kind::filter) {
    append(std::move(conditions), relation.conditions);
    return push_down(std::move(relation.inputs[0]), std::move(relation.conditions));
  }
  if (relation.kind == Relation::Kind::join) {
    return push_into_join(std::move(relation), std::move(conditions));
  }
  if (relation.kind == Relation::Kind::combine) {
    return push_into_combination(std::move(relation), std::move(conditions));
  }
  ColumnNames in_keys;
  for (const Definition& key : relation.keys) {
    add_columns(key.expression, in_keys);
  }
  const bool expands = !in_keys.empty() && has_multi_value_key(relation.inputs[0], in_keys);
  Conditions passing = expands ? Conditions() : take_passing(relation, conditions);
  relation.inputs[0] = push_down(std::move(relation.inputs[0]), std::move(passing));
  return filtered(std::move(relation), std::move(conditions));
}

}  // namespace

Relation rewrite(Relation relation) { return push_down(std::move(relation), {}); }

}  // namespace cuvee
