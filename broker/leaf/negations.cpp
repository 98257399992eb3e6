#include "broker/leaf/negations.h"

#include "broker/compute/filter.h"

namespace cuvee {

Expression keep_nulls_from_negations(Expression filter, bool is_negated) {
  if (filter.is_call("AND") || filter.is_call("OR") || filter.is_call("NOT")) {
    for (Expression& part : filter.operands) {
      part = keep_nulls_from_negations(std::move(part), is_negated != filter.is_call("NOT"));
    }
    return filter;
  }
  const bool is_unknown_for_null =
      is_comparison(filter) || filter.is_call("LIKE") || filter.is_call("REGEXP_LIKE");
  if (!is_negated || !is_unknown_for_null || !filter.operands[0].is_identifier()) {
    return filter;
  }
  Expression is_null = Expression::call("IS_NULL", {filter.operands[0]});
  return Expression::call("OR", {std::move(filter), std::move(is_null)});
}

Expression repeat_negations(Expression filter) {
  if (filter.is_call("NOT")) {
    return Expression::call("OR", {filter, filter});
  }
  if (filter.is_call("AND") || filter.is_call("OR")) {
    for (Expression& part : filter.operands) {
      part = repeat_negations(std::move(part));
    }
  }
  return filter;
}

}  // namespace cuvee
