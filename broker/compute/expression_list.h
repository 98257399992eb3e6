#pragma once

#include <map>
#include <optional>
#include <vector>

#include "broker/wire/request.h"

namespace cuvee {

/// Expressions in the order added. Finding one takes about as long as reading it, however many
/// there are.
class ExpressionList {
 public:
  /// Appends it, even if an equal one is there.
  void add(Expression expression);
  /// Gives its position, and appends it only if it is not there.
  std::size_t add_once(const Expression& expression);

  /// The position of the first that equals it.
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
  /// By hash. Empty while the list is short, and so quicker to search than to hash.
  std::multimap<std::size_t, std::size_t> positions_;
};

}  // namespace cuvee
