#pragma once

#include <cstddef>
#include <vector>

#include "broker/data/column.h"
#include "broker/data/schema.h"
#include "sim/explore/dice.h"

namespace cuvee::sim {

/// The values that a column takes. Rows are drawn from them, and so are a query's literals.
struct ColumnPool {
  Field field;
  std::vector<Value> values;  ///< Never empty.
  std::string source = {};    ///< In a multi-stage query, the alias that qualifies it.
  bool is_rounded = false;    ///< Such as an average.
  bool is_key = false;        ///< Part of its table's primary key.

  /// Numbers, all of them so modest that arithmetic loses nothing to the order in which it is done.
  [[nodiscard]] bool is_tame() const;
  [[nodiscard]] bool holds_integers() const {
    return field.type == Type::int32 || field.type == Type::int64;
  }
  /// Without null handling.
  [[nodiscard]] Value as_stored(const Value& value) const {
    return value.is_null() ? field.default_null_value() : value;
  }
};

/// One for each field of a schema, in its order.
using Pools = std::vector<ColumnPool>;

/// Untidy sales: nulls, empty and quoted text, wide letters, the extremes of a LONG. The last
/// column is `ts`, fit to be a time column.
[[nodiscard]] Pools draw_pools(Dice& dice);
/// From the rows that a table was declared with.
[[nodiscard]] Pools pools_of(const Schema& schema, const Batch& rows);

/// Whether both dialects compare the two alike, and can hold both in one column without loss.
[[nodiscard]] bool go_together(const ColumnPool& first, const ColumnPool& second);
/// Of a column that holds both. They must go together.
[[nodiscard]] ColumnPool blend(const ColumnPool& first, const ColumnPool& second);
[[nodiscard]] ColumnPool pool_of_numbers(Type type);
[[nodiscard]] ColumnPool pool_of_truths();
/// Keeps the columns that both have, with the values of both and the wider type.
void merge_pools(Pools& pools, const Pools& other);

[[nodiscard]] Schema schema_of(std::string name, const Pools& pools);
[[nodiscard]] Batch draw_rows(const Pools& pools, std::size_t count, Dice& dice);

}  // namespace cuvee::sim
