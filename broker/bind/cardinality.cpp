#include "broker/bind/cardinality.h"

#include <algorithm>

namespace cuvee {
namespace {

double selectivity(const Expression& condition) {
  if (condition.is_call(Op::equals)) {
    return 0.1;
  }
  if (condition.is_call(Op::in, Op::logical_or)) {
    return std::min(0.5, 0.1 * static_cast<double>(condition.operands.size()));
  }
  return traits_of(condition.op).has(OpTraits::negated) ? 0.9 : 0.3;
}

}  // namespace

Cardinality cardinality_of_join(Cardinality left, Cardinality right, bool has_condition) {
  const double product = std::min(left.rows * right.rows, 1e30);
  if (!has_condition) {
    return {product, std::min(left.unfiltered * right.unfiltered, 1e30)};
  }
  return {product / std::max(1.0, std::min(left.unfiltered, right.unfiltered)),
          std::max(left.unfiltered, right.unfiltered)};
}

Cardinality cardinality_of(const Relation& relation) {
  if (const auto* values = relation.as<rel::Values>()) {
    const auto rows = static_cast<double>(values->rows.row_count());
    return {rows, rows};
  }
  if (relation.inputs.empty()) {
    const auto* scan = relation.as<rel::Scan>();
    const double rows = scan ? scan->table.rows : relation.as<rel::OuterKeys>()->rows;
    return {rows, rows};
  }
  Cardinality size = cardinality_of(relation.inputs[0]);
  const auto* join = relation.as<rel::Join>();
  const auto* operation = relation.as<rel::SetOperation>();
  if (const auto* filter = relation.as<rel::Filter>()) {
    for (const Expression& condition : filter->conditions) {
      size.rows *= selectivity(condition);
    }
  } else if (const auto* aggregate = relation.as<rel::Aggregate>()) {
    size =
        aggregate->keys.empty() ? Cardinality() : Cardinality{size.rows / 4, size.unfiltered / 4};
  } else if (const auto* order = relation.as<rel::Order>(); order && order->limit) {
    size.rows = std::min(size.rows, static_cast<double>(*order->limit));
  } else if (join && join->kind == JoinKind::inner) {
    size = cardinality_of_join(size, cardinality_of(relation.inputs[1]), !join->conditions.empty());
  } else if (join && join->kind == JoinKind::semi) {
    size.rows /= 2;
  } else if ((join && join->kind == JoinKind::full) ||
             (operation && operation->kind == ast::Query::Kind::set_union)) {
    for (const Relation& input : std::span(relation.inputs).subspan(1)) {
      const Cardinality more = cardinality_of(input);
      size = {size.rows + more.rows, size.unfiltered + more.unfiltered};
    }
  }
  return size;
}

}  // namespace cuvee
