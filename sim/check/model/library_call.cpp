#include "sim/check/model/library_call.h"

#include "broker/compute/functions/functions.h"

namespace cuvee::sim::check {

Result<LibraryCall> LibraryCall::bind(std::string_view name, const std::vector<Operand>& operands,
                                      Semantics semantics) {
  Layout layout;
  Expression call = Expression::call(canonical_function_name(name), {});
  for (const Operand& operand : operands) {
    if (operand.literal) {
      call.operands.push_back(Expression::literal(*operand.literal));
    } else {
      call.operands.push_back(Expression::identifier(std::to_string(layout.types.size())));
      layout.add(call.operands.back(), operand.type);
    }
  }
  if (is_aggregate(call)) {
    QueryResult<Grouping> grouping = Grouping::compile({}, {&call, 1}, layout, semantics);
    return grouping ? Result<LibraryCall>(LibraryCall(*std::move(grouping)))
                    : invalid(grouping.error().message);
  }
  QueryResult<Evaluator> function = Evaluator::compile(call, layout, semantics);
  return function ? Result<LibraryCall>(LibraryCall(*std::move(function)))
                  : invalid(function.error().message);
}

Result<Column> LibraryCall::compute(std::vector<Column> columns) const {
  const Batch rows = columns.empty()
                         ? one_row_batch()
                         : Batch{std::vector<std::string>(columns.size()), std::move(columns)};
  if (const auto* function = std::get_if<Evaluator>(&bound_)) {
    QueryResult<Column> results = function->evaluate(rows);
    return results ? Result<Column>(*std::move(results)) : invalid(results.error().message);
  }
  GroupTable group(std::get<Grouping>(bound_));
  const StopFlag never_stops = false;
  if (const QueryStatus added = group.update(rows, never_stops); !added) {
    return invalid(added.error().message);
  }
  return std::move(group.finals().columns[0]);
}

}  // namespace cuvee::sim::check
