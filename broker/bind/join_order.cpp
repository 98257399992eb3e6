#include <algorithm>
#include <tuple>

#include "broker/bind/rewrite.h"

namespace cuvee {
namespace {

struct Size {
  double rows = 1;
  /// Without its filters. It stands in for the number of values that a key has.
  double unfiltered = 1;
};

double selectivity(const Expression& condition) {
  if (condition.is_call(Op::equals)) {
    return 0.1;
  }
  if (condition.is_call(Op::in, Op::logical_or)) {
    return std::min(0.5, 0.1 * static_cast<double>(condition.operands.size()));
  }
  return traits_of(condition.op).has(OpTraits::negated) ? 0.9 : 0.3;
}

/// The smaller table is taken to hold each key once.
Size size_of_join(Size left, Size right, bool has_condition) {
  const double product = std::min(left.rows * right.rows, 1e30);
  if (!has_condition) {
    return {product, std::min(left.unfiltered * right.unfiltered, 1e30)};
  }
  return {product / std::max(1.0, std::min(left.unfiltered, right.unfiltered)),
          std::max(left.unfiltered, right.unfiltered)};
}

Size size_of(const Relation& relation) {
  using enum Relation::Kind;
  if (relation.inputs.empty()) {
    const double rows = relation.kind == values ? static_cast<double>(relation.rows.row_count())
                                                : relation.table.rows;
    return {rows, rows};
  }
  Size size = size_of(relation.inputs[0]);
  for (const Expression& condition : relation.conditions) {
    size.rows *= selectivity(condition);
  }
  if (relation.kind == aggregate) {
    size = relation.keys.empty() ? Size() : Size{size.rows / 4, size.unfiltered / 4};
  }
  if (relation.limit) {
    size.rows = std::min(size.rows, static_cast<double>(*relation.limit));
  }
  if (relation.kind == join && relation.join.kind == JoinKind::inner) {
    return size_of_join(size, size_of(relation.inputs[1]), !relation.join.conditions.empty());
  }
  if (relation.kind == join && relation.join.kind == JoinKind::semi) {
    size.rows /= 2;
  }
  if ((relation.kind == combine && relation.operation == ast::Query::Kind::set_union) ||
      (relation.kind == join && relation.join.kind == JoinKind::full)) {
    for (const Relation& input : std::span(relation.inputs).subspan(1)) {
      const Size more = size_of(input);
      size = {size.rows + more.rows, size.unfiltered + more.unfiltered};
    }
  }
  return size;
}

struct JoinInput {
  Relation relation;
  Size size;
  ColumnTypes columns;
};

/// A condition across inputs, with the columns that are not yet joined.
struct JoinLink {
  Expression condition;
  ColumnNames missing;

  [[nodiscard]] bool is_completed_by(const JoinInput& input) const {
    return std::ranges::all_of(
        missing, [&](const std::string& name) { return input.columns.contains(name); });
  }
};

}  // namespace

double estimate_rows(const Relation& relation) { return size_of(relation).rows; }

Relation order_joins(std::vector<Relation> inputs, std::vector<Expression> conditions) {
  std::vector<JoinInput> waiting;
  for (Relation& input : inputs) {
    JoinInput measured{{}, size_of(input), columns_of(input)};
    measured.relation = std::move(input);
    waiting.push_back(std::move(measured));
  }
  std::vector<JoinLink> links;
  for (Expression& condition : conditions) {
    links.push_back({std::move(condition), {}});
    add_columns(links.back().condition, links.back().missing);
  }
  const auto take = [&](std::vector<JoinInput>::iterator chosen) {
    JoinInput input = std::move(*chosen);
    waiting.erase(chosen);
    for (JoinLink& link : links) {
      std::erase_if(link.missing,
                    [&](const std::string& name) { return input.columns.contains(name); });
    }
    return input;
  };

  JoinInput result = take(std::ranges::max_element(
      waiting, {}, [](const JoinInput& input) { return input.size.rows; }));
  while (!waiting.empty()) {
    // An equality is better than another condition, and that than none.
    const auto cost = [&](const JoinInput& input) {
      int looseness = 2;
      for (const JoinLink& link : links) {
        if (link.is_completed_by(input)) {
          looseness = std::min(looseness, link.condition.is_call(Op::equals) ? 0 : 1);
        }
      }
      return std::tuple(looseness, size_of_join(result.size, input.size, looseness == 0).rows);
    };
    JoinInput next = take(std::ranges::min_element(waiting, {}, cost));
    JoinRule rule;
    std::erase_if(links, [&](const JoinLink& link) {
      if (link.missing.empty()) {
        rule.conditions.push_back(link.condition);
      }
      return link.missing.empty();
    });
    const Size size = size_of_join(result.size, next.size, !rule.conditions.empty());
    if (next.size.rows > result.size.rows) {
      std::swap(result.relation, next.relation);
    }
    result.relation = joined(std::move(result.relation), std::move(next.relation), std::move(rule));
    result.size = size;
  }
  CUVEE_ASSERT(links.empty(), "the binder lets a condition read only the columns that are joined");
  return std::move(result.relation);
}

}  // namespace cuvee
