#include "broker/plan/runtime_filter.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "broker/base/probe.h"
#include "broker/compute/key_index.h"

namespace cuvee {
namespace {

constexpr std::size_t listed_keys_max = 10000;
constexpr std::size_t listed_bytes_max = std::size_t{1} << 20;

/// A server refuses to compare an INT column with a number that is no INT.
Column without_out_of_range(Column keys, Type column_type) {
  if (column_type != Type::int32 || keys.type() == Type::int32) {
    return keys;
  }
  std::vector<RowIndex> fitting;
  for (RowIndex row = 0; row < keys.size(); ++row) {
    if (keys.is_null(row) || std::in_range<std::int32_t>(keys.integer(row))) {
      fitting.push_back(row);
    }
  }
  return keys.take(fitting);
}

}  // namespace

QueryResult<Expression> RuntimeFilter::condition(Execution& execution) const {
  CUVEE_ASSIGN(const Batch rows, source->run(execution));
  execution.work.bytes_held -= std::min(execution.work.bytes_held, byte_size(rows));
  CUVEE_ASSIGN(Column cells, key.evaluate(rows));
  cells = without_out_of_range(std::move(cells), column_type);
  const Type type = cells.type();
  KeyIndex index({&type, 1}, listed_keys_max + 1);
  const Column* const keys = &cells;
  std::ignore = index.assign({&keys, 1});
  const Column& distinct = index.keys()[0];
  if (distinct.size() <= listed_keys_max && distinct.byte_size() <= listed_bytes_max &&
      !(matches_null && cells.has_nulls())) {
    Expression list = Expression::call(Op::in, {column});
    for (std::size_t row = 0; row < distinct.size(); ++row) {
      if (!distinct.is_null(row)) {
        list.operands.push_back(Expression::literal(distinct.value(row)));
      }
    }
    if (list.operands.size() == 1) {
      CUVEE_PROBE("join.no_keys_to_send");
      return Expression::boolean(false);
    }
    CUVEE_PROBE("join.keys_sent");
    return list;
  }
  if (cells.storage() != Storage::integer || cells.has_nulls()) {
    CUVEE_PROBE("join.keys_withheld");
    return Expression::boolean(true);
  }
  const auto [least, most] = std::ranges::minmax(cells.integers());
  return Expression::call(Op::between, {column, Expression::literal(Value::integer(type, least)),
                                        Expression::literal(Value::integer(type, most))});
}

}  // namespace cuvee
