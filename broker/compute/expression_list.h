#pragma once

#include <map>
#include <optional>
#include <vector>

#include "broker/wire/request.h"

namespace cuvee {

/// A list of expressions in the order of insertion, with a hash index. The time to find an
/// expression depends on its size, and not on the length of the list.
class ExpressionList {
 public:
  /// Appends the expression, even if an equal one is there.
  void add(Expression expression);
  /// Gives the position of the expression, which is appended only if it is not there.
  std::size_t add_once(const Expression& expression);

  /// The position of the first equal expression.
  [[nodiscard]] std::optional<std::size_t> find(const Expression& expression) const;
  [[nodiscard]] bool contains(const Expression& expression) const {
    return find(expression).has_value();
  }

  [[nodiscard]] const std::vector<Expression>& items() const { return items_; }
  [[nodiscard]] auto begin() const { return items_.begin(); }
  [[nodiscard]] auto end() const { return items_.end(); }
  [[nodiscard]] std::size_t size() const { return items_.size(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }
  const Expression& operator[](std::size_t position) const { return items_[position]; }

  bool operator==(const ExpressionList& other) const { return items_ == other.items_; }

 private:
  std::vector<Expression> items_;
  /// Positions by hash. It stays empty while the list is short, when a linear search is quicker.
  std::multimap<std::size_t, std::size_t> positions_;
};

}  // namespace cuvee
