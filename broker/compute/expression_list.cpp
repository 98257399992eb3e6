#include "broker/compute/expression_list.h"

#include <absl/hash/hash.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace cuvee {
namespace {

constexpr std::size_t unhashed_items_max = 16;

/// Equal values hash alike, though they be NaNs or the decimals 1.0 and 1.00.
std::size_t hash_literal(const Value& value) {
  if (value.is_null()) {
    return 0;
  }
  if (is_array(value.type())) {
    std::size_t hash = 0;
    for (const Value& element : value.elements()) {
      hash = absl::HashOf(hash, hash_literal(element));
    }
    return hash;
  }
  if (storage_of(value.type()) == Storage::integer) {
    return absl::HashOf(value.as_integer());
  }
  if (storage_of(value.type()) == Storage::real) {
    return std::isnan(value.as_real()) ? 0 : absl::HashOf(value.as_real());
  }
  return value.type() == Type::decimal ? absl::HashOf(value.as_decimal().stripped().to_string())
                                       : absl::HashOf(value.as_text());
}

std::size_t hash_expression(const Expression& expression) {
  std::size_t hash = absl::HashOf(expression.op, expression.name, hash_literal(expression.value));
  for (const Expression& operand : expression.operands) {
    hash = absl::HashOf(hash, hash_expression(operand));
  }
  return hash;
}

}  // namespace

void ExpressionList::add(Expression expression) {
  items_.push_back(std::move(expression));
  if (items_.size() > unhashed_items_max) {
    for (std::size_t position = positions_.size(); position < items_.size(); ++position) {
      positions_.emplace(hash_expression(items_[position]), position);
    }
  }
}

std::size_t ExpressionList::add_once(const Expression& expression) {
  if (const std::optional<std::size_t> position = find(expression)) {
    return *position;
  }
  add(expression);
  return items_.size() - 1;
}

std::optional<std::size_t> ExpressionList::find(const Expression& expression) const {
  if (positions_.empty()) {
    const auto found = std::ranges::find(items_, expression);
    return found == items_.end() ? std::nullopt : std::optional<std::size_t>(found - begin());
  }
  const auto [first, last] = positions_.equal_range(hash_expression(expression));
  const auto found = std::find_if(
      first, last, [&](const auto& entry) { return items_[entry.second] == expression; });
  return found == last ? std::nullopt : std::optional(found->second);
}

}  // namespace cuvee
