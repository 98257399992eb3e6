#pragma once

#include <algorithm>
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
  bool is_rounded = false;    ///< The values may be rounded, as an average is.
  bool is_computed = false;   ///< The column is a query's result, and the values are mere examples.
  bool is_key = false;        ///< Part of its table's primary key.

  /// Whether the values are all numbers so small that arithmetic on them cannot overflow.
  [[nodiscard]] bool holds_small_numbers() const;
  /// Whether the values are small numbers whose sum is exact, and so the same in any order.
  [[nodiscard]] bool adds_up_exactly() const;
  /// Whether the numbers, or the elements of the lists, are so small that their squares add up
  /// exactly too.
  [[nodiscard]] bool holds_modest_numbers() const;
  [[nodiscard]] bool holds_numbers_below(double bound) const;
  [[nodiscard]] bool has(bool (*test)(const Value&)) const {
    return std::ranges::any_of(values, test);
  }
  [[nodiscard]] bool holds_integers() const {
    return field.type == Type::int32 || field.type == Type::int64;
  }
  /// The value as a query without null handling reads it.
  [[nodiscard]] Value as_stored(const Value& value) const {
    return value.is_null() ? field.default_null_value() : value;
  }
};

// These tests find the values that rule out some queries. A pool that is a sample of a column has
// such a value if the column has.

/// NaN and -0.0, which Pinot orders and groups as SQLite cannot.
[[nodiscard]] bool is_odd_real(const Value& value);
/// A real with so many binary digits that a sum of such numbers is rounded, as 0.1 has.
[[nodiscard]] bool is_long_real(const Value& value);
/// A BIG_DECIMAL of over 12 digits, or of over 4 after the point, which a model would round.
[[nodiscard]] bool is_long_decimal(const Value& value);
/// Text with a line break or a NUL, at which the patterns of the two dialects differ.
[[nodiscard]] bool is_broken_text(const Value& value);
[[nodiscard]] bool is_empty_list(const Value& value);

/// The pool of each field of a schema, in the schema's order.
using Pools = std::vector<ColumnPool>;

/// Draws the columns of an untidy table of sales: nulls, empty and quoted text, wide letters, the
/// extremes of a LONG. The last column is `ts`, fit to be a time column.
[[nodiscard]] Pools draw_pools(Dice& dice);
/// Makes pools from the rows that a table was declared with.
[[nodiscard]] Pools pools_of(const Schema& schema, const Batch& rows);

/// Whether both dialects compare the two alike, and can hold both in one column without loss.
[[nodiscard]] bool are_compatible(const ColumnPool& first, const ColumnPool& second);
/// The pool of a column that holds the values of two compatible pools.
[[nodiscard]] ColumnPool union_of(const ColumnPool& first, const ColumnPool& second);
[[nodiscard]] ColumnPool pool_of_numbers(Type type);
[[nodiscard]] ColumnPool pool_of_booleans();
/// Keeps the columns that `other` has too, each with the values of the two pools and the wider
/// type.
void merge_pools(Pools& pools, const Pools& other);

[[nodiscard]] Schema schema_of(std::string name, const Pools& pools);
[[nodiscard]] Batch draw_rows(const Pools& pools, std::size_t count, Dice& dice);

}  // namespace cuvee::sim
