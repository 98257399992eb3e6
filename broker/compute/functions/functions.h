#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/compute/evaluator.h"

namespace cuvee {

struct Function;
class Row;

/// A call that is being compiled. It has as many operands as its function allows.
struct Call {
  std::string_view name;
  std::vector<Evaluator> operands;
  Semantics semantics;
  const Function* function = nullptr;  ///< Null for an aggregate.
};

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

/// One row of the library of scalar functions. To add a function, add a row to the table of its
/// family; by_row() in row_function.h makes most rows from a signature and a lambda.
struct Function {
  std::string_view name;  ///< The name as the manual spells it.
  std::size_t operands_min;
  std::size_t operands_max;
  /// Checks the operands' types and chooses a kernel.
  QueryResult<Evaluator> (*bind)(Call call);
  bool takes_arrays = false;
  /// For the manual: the parameters in brackets, and then what a user would not guess.
  std::string_view usage = {};
  std::string_view aliases = {};  ///< Other names, with spaces between them.
  // Only a function that by_row() made has a signature and a `compute`.
  std::string_view signature = {};
  Result<Value> (*compute)(const Row&) = nullptr;
};

/// The name in lower case and without underscores, since neither counts in a function's name.
[[nodiscard]] std::string canonical_function_name(std::string_view name);
/// Finds a function by any spelling of its name. Fails with 700 if there is none that takes so many
/// operands.
[[nodiscard]] QueryResult<const Function*> find_function(std::string_view name,
                                                         std::size_t operand_count);
/// Checks the number and shape of the operands, and then binds.
[[nodiscard]] QueryResult<Evaluator> bind_function(std::string_view name,
                                                   std::vector<Evaluator> operands,
                                                   Semantics semantics);

/// An error 700, for a query that is invalid.
[[nodiscard]] QueryError validation_error(std::string message);
/// An error 200, for a query that fails as it runs.
[[nodiscard]] QueryError execution_error(std::string message);

// The library, by family.
[[nodiscard]] std::span<const Function> arithmetic_functions();
[[nodiscard]] std::span<const Function> comparison_functions();
[[nodiscard]] std::span<const Function> conversion_functions();
[[nodiscard]] std::span<const Function> logic_functions();
[[nodiscard]] std::span<const Function> conditional_functions();
[[nodiscard]] std::span<const Function> numeric_functions();
[[nodiscard]] std::span<const Function> string_functions();
[[nodiscard]] std::span<const Function> hash_functions();
[[nodiscard]] std::span<const Function> pattern_functions();
[[nodiscard]] std::span<const Function> time_functions();
[[nodiscard]] std::span<const Function> epoch_functions();
[[nodiscard]] std::span<const Function> json_functions();
[[nodiscard]] std::span<const Function> array_functions();

struct FunctionFamily {
  std::string_view title;
  std::span<const Function> functions;
};
[[nodiscard]] std::vector<FunctionFamily> function_families();

/// An operand that must be a literal other than NULL, as a value of that type. Fails with 700.
[[nodiscard]] QueryResult<Value> literal_operand(const Call& call, std::size_t position, Type type);
/// An operand that must be a literal other than NULL, as text. `absent` stands for an operand that
/// the call leaves out.
[[nodiscard]] QueryResult<std::string> literal_text(const Call& call, std::size_t position,
                                                    std::string_view absent = {});
/// Fails with 700 unless the count is within the bounds.
[[nodiscard]] QueryStatus check_operand_count(std::string_view name, std::size_t count,
                                              std::size_t least, std::size_t most);
/// A 700 that names the function and the type.
[[nodiscard]] QueryError unsupported_type(const Call& call, Type type);

/// Fails with 200 on a server, as Pinot's do. `instead` is what a query can use in its place.
[[nodiscard]] QueryStatus refuse_on_server(const Call& call, std::string_view instead);

/// Reads a literal operand with `parse`, whose failure becomes a 700.
template <class Parsed>
[[nodiscard]] QueryResult<Parsed> parsed_operand(const Call& call, std::size_t position,
                                                 Result<Parsed> (*parse)(std::string_view),
                                                 std::string_view absent = {}) {
  CUVEE_ASSIGN(const std::string text, literal_text(call, position, absent));
  Result<Parsed> parsed = parse(text);
  if (!parsed) {
    return validation_error("Function " + std::string(call.name) +
                            " failed: " + parsed.error().message);
  }
  return *std::move(parsed);
}

using Operands = std::span<const Column* const>;

/// A BOOLEAN column that holds `test(row)`.
template <class Test>
[[nodiscard]] Column test_rows(std::size_t rows, const Test& test) {
  std::vector<std::int64_t> truths(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    truths[row] = test(row) ? 1 : 0;
  }
  return Column::of_integers(Type::boolean, std::move(truths));
}

/// A BOOLEAN column that tells whether `test(slot)` holds for any of a row's slots.
template <class Test>
[[nodiscard]] Column test_any_slot(const Column& column, const Test& test) {
  if (!is_array(column.type())) {
    return test_rows(column.size(),
                     [&](std::size_t row) { return !column.is_null(row) && test(row); });
  }
  return test_rows(column.size(), [&](std::size_t row) {
    const Column::Range slots = column.slots(row);
    for (std::size_t slot = slots.begin; slot < slots.end; ++slot) {
      if (test(slot)) {
        return true;
      }
    }
    return false;
  });
}

/// Flags in `target` the rows that are null in `source`.
void copy_nulls(const Column& source, Column& target);
/// Flags the rows in which an operand is null, unless they already have the value `settled`.
[[nodiscard]] Column null_unless(bool settled, Operands operands, Column truths);

}  // namespace cuvee
