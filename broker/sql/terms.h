#pragma once

#include <cstddef>

#include "broker/sql/ast.h"
#include "broker/wire/request.h"

// Aliases, ordinals, a CASE's subject, WITH and constant calls all let a short query stand for a
// huge one. So its size is also measured as written out, in terms: a column, a call, an element of
// an array, or a literal. Each 128 bytes of its name or text count as one more.

namespace cuvee {

inline constexpr std::size_t sql_terms_max = 500000;

[[nodiscard]] std::size_t count_terms(const Value& value);
[[nodiscard]] std::size_t count_terms(const Expression& expression);
[[nodiscard]] std::size_t count_terms(const ast::Node& node);

/// Counts terms, and fails with `code` once they pass sql_terms_max.
class TermBudget {
 public:
  explicit TermBudget(ErrorCode code) : code_(code) {}

  [[nodiscard]] QueryStatus spend(std::size_t terms, ast::Position position);

 private:
  ErrorCode code_;
  std::size_t spent_ = 0;
};

}  // namespace cuvee
