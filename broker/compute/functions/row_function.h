#pragma once

#include <functional>

#include "broker/compute/functions/functions.h"

// Functions that are computed a row at a time, all by one loop.

namespace cuvee {

/// Bounds the text that a function makes for one row.
inline constexpr std::size_t function_text_bytes_max = std::size_t{1} << 22;

/// The operands of a call in one row. None is null.
class Row {
 public:
  Row(Operands operands, std::size_t row) : operands_(operands), row_(row) {}

  [[nodiscard]] std::size_t size() const { return operands_.size(); }
  [[nodiscard]] std::int64_t integer(std::size_t at) const { return operands_[at]->integer(row_); }
  [[nodiscard]] double real(std::size_t at) const { return operands_[at]->real(row_); }
  [[nodiscard]] std::string_view text(std::size_t at) const { return operands_[at]->text(row_); }
  [[nodiscard]] Value value(std::size_t at) const { return operands_[at]->value(row_); }

  // These accessors give `absent` for an operand that the call leaves out.
  [[nodiscard]] std::int64_t integer_or(std::size_t at, std::int64_t absent) const {
    return at < size() ? integer(at) : absent;
  }
  [[nodiscard]] std::string_view text_or(std::size_t at, std::string_view absent) const {
    return at < size() ? text(at) : absent;
  }

 private:
  Operands operands_;
  std::size_t row_;
};

/// What a function gives for one row: a null, or a value with the storage of its result type.
using Cell = Result<Value>;

/// Makes an evaluator that calls `compute` for each row. A row is null if an operand is. An error
/// of `compute` becomes a 200 that names the function.
[[nodiscard]] Evaluator map_rows(Call call, Type type, std::function<Cell(const Row&)> compute);

/// Converts operands to the types that `parameters` spells, a letter each: `b` BOOLEAN, `i` INT,
/// `l` LONG, `d` DOUBLE, `t` TIMESTAMP, `s` STRING, `y` BYTES, `S` an array of STRING, `a` any
/// array, and `e` an element of the first operand. Further operands are dropped.
[[nodiscard]] QueryStatus convert_operands(Call& call, std::string_view parameters);

[[nodiscard]] QueryResult<Evaluator> bind_by_row(Call call);

/// Makes a row of the function library from a signature, whose letters are those of
/// convert_operands. In "si|i>s", the letters after the bar are optional and the last is the
/// result's.
[[nodiscard]] constexpr Function by_row(std::string_view name, std::string_view signature,
                                        std::string_view usage, Cell (*compute)(const Row&),
                                        std::string_view aliases = {}) {
  const std::size_t arrow = signature.find('>');
  const std::size_t bar = signature.find('|');
  return {.name = name,
          .operands_min = bar < arrow ? bar : arrow,
          .operands_max = bar < arrow ? arrow - 1 : arrow,
          .bind = bind_by_row,
          .takes_arrays = true,
          .usage = usage,
          .aliases = aliases,
          .signature = signature,
          .compute = compute};
}

/// What Pinot puts in place of a null that it computes without null handling: zero or nothing.
[[nodiscard]] Value placeholder_of(Type type);
/// Fails past function_text_bytes_max.
[[nodiscard]] Status check_text_size(std::size_t bytes);
/// Charges the query for a search of `steps` steps at each of `places` positions. The
/// worst case is checked beforehand, because nothing can stop a search once it has begun.
[[nodiscard]] Status charge_search(std::size_t places, std::size_t steps);

}  // namespace cuvee
