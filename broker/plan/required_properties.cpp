#include "broker/plan/required_properties.h"

#include <algorithm>
#include <utility>

#include "broker/bind/cardinality.h"

namespace cuvee {
namespace {

/// A side that is estimated to be larger is not waited for.
constexpr double key_source_rows_max = 50000;

}  // namespace

std::vector<RuntimeFilter> filters_below(std::vector<RuntimeFilter> filters,
                                         const Replacements& definitions) {
  for (RuntimeFilter& filter : filters) {
    if (const auto found = definitions.find(filter.column.name); found != definitions.end()) {
      filter.column = found->second.is_identifier() ? found->second : Expression();
    }
  }
  std::erase_if(filters,
                [](const RuntimeFilter& filter) { return !filter.column.is_identifier(); });
  return filters;
}

std::optional<TopN> top_below(std::optional<TopN> top, const Replacements& definitions) {
  for (std::size_t index = 0; top && index < top->keys.size(); ++index) {
    std::optional<Expression> key = substitute_if_small(top->keys[index].expression, definitions);
    if (!key) {
      return std::nullopt;
    }
    top->keys[index].expression = *std::move(key);
  }
  return top;
}

void require_inputs(Relation& relation, RequiredProperties& required) {
  for_each_expression(relation, [&](Expression& own) { add_columns(own, required.columns); });
}

std::optional<std::size_t> key_source_of(const Relation& join) {
  const rel::Join& rule = *join.as<rel::Join>();
  const double left = cardinality_of(join.inputs[0]).rows;
  const double right = cardinality_of(join.inputs[1]).rows;
  if (rule.kind == JoinKind::full || !rule.null_aware.empty() ||
      std::min(left, right) > key_source_rows_max) {
    return std::nullopt;
  }
  if (left < right && 2 * left <= right) {
    return 0;
  }
  const bool drops_left_rows = rule.kind == JoinKind::inner || rule.kind == JoinKind::semi;
  return drops_left_rows && rule.anchor == 0 && right < left && 2 * right <= left ? std::optional(1)
                                                                                  : std::nullopt;
}

std::vector<RuntimeFilter> runtime_filters_of(const rel::Join& rule, const Subplan& source,
                                              const ColumnTypes& target) {
  std::vector<RuntimeFilter> filters;
  for (const Expression& condition : rule.conditions) {
    const bool matches_null = condition.is_call(Op::is_not_distinct_from);
    for (std::size_t side = 0; side < 2 && (matches_null || condition.is_call(Op::equals));
         ++side) {
      const Expression& column = condition.operands[side];
      const QueryResult<Evaluator> key = Evaluator::compile(
          condition.operands[1 - side], source.root->layout(), relational_semantics);
      if (key && column.is_identifier() && target.contains(column.name)) {
        filters.push_back({source.root, *key, matches_null, source.round + 1, column});
      }
    }
  }
  return filters;
}

std::array<RequiredProperties, 2> required_of_sides(Relation& join,
                                                    const RequiredProperties& required) {
  const rel::Join& rule = *join.as<rel::Join>();
  RequiredProperties both{required.columns};
  require_inputs(join, both);
  std::array<RequiredProperties, 2> sides{both, both};
  const ColumnTypes left = columns_of(join.inputs[0]);
  for (const RuntimeFilter& filter : required.filters) {
    const bool is_left = left.contains(filter.column.name);
    if (is_left ? rule.kind != JoinKind::full : rule.kind == JoinKind::inner && !rule.as_of) {
      sides[is_left ? 0 : 1].filters.push_back(filter);
    }
  }
  const bool keeps_left_rows =
      rule.kind == JoinKind::left || rule.kind == JoinKind::mark || rule.kind == JoinKind::single;
  if (keeps_left_rows && required.top &&
      std::ranges::all_of(required.top->keys,
                          [&](const SortKey& key) { return reads_only(key.expression, left); })) {
    sides[0].top = required.top;
  }
  return sides;
}

}  // namespace cuvee
