#include "fakes/server/query/query_shape.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "broker/compute/aggregates/aggregate.h"

namespace cuvee::fakes {

namespace {

Status check_predicates(const Expression& filter) {
  if (filter.is_call(OpFamily::connective)) {
    for (const Expression& operand : filter.operands) {
      CUVEE_TRY(check_predicates(operand));
    }
    return filter.operands.empty() ? invalid(fmt::format("{} has no operand", filter.spelling()))
                                   : Status();
  }
  const auto is_value = [](const Expression& side) {
    return side.is_literal() && !side.value.is_null();
  };
  if ((is_comparison(filter.op) || filter.is_call(OpFamily::pattern)) &&
      (filter.operands.size() < 2 ||
       !std::all_of(filter.operands.begin() + 1, filter.operands.end(), is_value))) {
    return invalid(
        fmt::format("the right side of {} is null, or not a literal", to_string(filter)));
  }
  return {};
}

Status check_aggregate_arguments(const Expression& call) {
  constexpr std::string_view unary[] = {"sum", "min", "max", "avg", "distinctcount"};
  if (call.operands.empty() ||
      (call.operands.size() > 1 && std::ranges::find(unary, call.name) != std::end(unary))) {
    return invalid(fmt::format("{} has the wrong number of arguments", to_string(call)));
  }
  return {};
}

bool is_sort_item(const Expression& item) {
  if (item.operands.size() != 1) {
    return false;
  }
  const bool places_nulls = item.is_call(Op::nulls_first, Op::nulls_last);
  const Expression& sort = places_nulls ? item.operands[0] : item;
  return sort.is_call(Op::ascending, Op::descending) && sort.operands.size() == 1;
}

Expression without_alias(const Expression& item) {
  return item.is_call(Op::alias) && !item.operands.empty() ? item.operands[0] : item;
}

void add_new_aggregates(const Expression& expression, std::vector<Expression>& aggregates) {
  std::vector<Expression> calls;
  collect_aggregates(expression, calls);
  for (Expression& call : calls) {
    if (std::ranges::find(aggregates, call) == aggregates.end()) {
      aggregates.push_back(std::move(call));
    }
  }
}

}  // namespace

Result<QueryShape> QueryShape::of(const PinotQuery& query) {
  if (query.select.empty() || query.limit < 0 || query.offset < 0 ||
      !std::ranges::all_of(query.order_by, is_sort_item)) {
    return invalid("its select list, order or limit is malformed");
  }
  if (query.filter) {
    CUVEE_TRY(check_predicates(*query.filter));
  }
  QueryShape shape{.filter = query.filter,
                   .limit = static_cast<std::size_t>(query.limit),
                   .offset = static_cast<std::size_t>(query.offset),
                   .has_having = query.having.has_value()};
  for (const Expression& item : query.select) {
    shape.keys.push_back(without_alias(item));
    collect_aggregates(shape.keys.back(), shape.aggregates);
  }
  if (query.having) {
    add_new_aggregates(*query.having, shape.aggregates);
  }
  for (const Expression& item : query.order_by) {
    shape.order.push_back(to_sort_key(item));
    add_new_aggregates(shape.order.back().expression, shape.aggregates);
  }
  for (const Expression& call : shape.aggregates) {
    CUVEE_TRY(check_aggregate_arguments(call));
  }

  // With no aggregate, GROUP BY is ignored.
  if (!shape.aggregates.empty()) {
    shape.kind = query.group_by.empty() ? Kind::aggregation : Kind::group_by;
    shape.results = std::exchange(shape.keys, query.group_by);
    if (query.having) {
      shape.results.push_back(*query.having);
    }
  } else if (shape.keys[0].is_call(Op::distinct) && !shape.keys[0].operands.empty()) {
    shape.kind = Kind::distinct;
    shape.keys = std::vector(shape.keys[0].operands);
    std::ranges::transform(shape.keys, shape.keys.begin(), without_alias);
  }
  if (shape.kind == Kind::aggregation || (shape.kind == Kind::selection && shape.limit == 0)) {
    shape.order.clear();
  }
  return shape;
}

ExpressionList QueryShape::projected_columns() const {
  ExpressionList columns;
  for (const auto* expressions : {&keys, &aggregates}) {
    for (const Expression& expression : *expressions) {
      collect_columns(expression, columns);
    }
  }
  for (const SortKey& key : order) {
    collect_columns(key.expression, columns);
  }
  return columns;
}

void collect_columns(const Expression& expression, ExpressionList& columns) {
  if (expression.is_identifier() && expression.name != "*") {
    columns.add_once(expression);
  }
  for (const Expression& operand : expression.operands) {
    collect_columns(operand, columns);
  }
}

}  // namespace cuvee::fakes
