#pragma once

#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "broker/compute/grouping.h"

namespace cuvee::sim::check {

/// One call of the function library, computed over all the rows in one place. This is the only code
/// that the checker has in common with the broker. It takes no part of the way that a query goes:
/// parsing, typing, planning, the wire, and the merging of states.
class LibraryCall {
 public:
  struct Operand {
    Type type = Type::unknown;
    std::optional<Value> literal = {};  ///< Absent for a column.
  };

  /// The rules of a server, which computes the rows and aggregates of a single-stage query.
  [[nodiscard]] static Semantics on_server(bool null_handling) {
    return {.null_handling = null_handling};
  }
  /// The rules for everything else. A multi-stage query has them wherever it is computed.
  static constexpr Semantics in_broker{
      .null_handling = true, .integer_arithmetic = true, .sql_integers = true};

  [[nodiscard]] static Result<LibraryCall> bind(std::string_view name,
                                                const std::vector<Operand>& operands,
                                                Semantics semantics);

  /// Takes a column for each operand that is no literal. A function gives a cell for each row, and
  /// an aggregate one for all.
  [[nodiscard]] Result<Column> compute(std::vector<Column> columns) const;

 private:
  explicit LibraryCall(std::variant<Evaluator, Grouping> bound) : bound_(std::move(bound)) {}

  std::variant<Evaluator, Grouping> bound_;
};

}  // namespace cuvee::sim::check
