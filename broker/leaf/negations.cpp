#include "broker/leaf/rewrites.h"

namespace cuvee {

Expression keep_nulls_from_negations(Expression filter, bool is_negated) {
  if (filter.is_call(OpFamily::connective)) {
    for (Expression& part : filter.operands) {
      part =
          keep_nulls_from_negations(std::move(part), is_negated != filter.is_call(Op::logical_not));
    }
    return filter;
  }
  const bool is_unknown_for_null = is_comparison(filter.op) || filter.is_call(OpFamily::pattern);
  if (!is_negated || !is_unknown_for_null || !filter.operands[0].is_identifier()) {
    return filter;
  }
  Expression is_null = Expression::call(Op::is_null, {filter.operands[0]});
  return Expression::call(Op::logical_or, {std::move(filter), std::move(is_null)});
}

Expression repeat_negations(Expression filter) {
  if (filter.is_call(Op::logical_not)) {
    return Expression::call(Op::logical_or, {filter, filter});
  }
  if (filter.is_call(Op::logical_and, Op::logical_or)) {
    for (Expression& part : filter.operands) {
      part = repeat_negations(std::move(part));
    }
  }
  return filter;
}

}  // namespace cuvee
