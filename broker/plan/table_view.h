#pragma once

#include <optional>
#include <vector>

#include "broker/bind/relation.h"
#include "broker/leaf/leaf.h"

namespace cuvee {

/// One table, perhaps filtered and extended, and what its servers can do of a query on it. Each
/// `say` gives an expression in the table's own columns, or nothing if a server might not compute
/// exactly what the broker would.
class TableView {
 public:
  /// Nothing unless the relation is of that shape. It must outlive the view.
  [[nodiscard]] static std::optional<TableView> of(const Relation& relation, bool null_handling);

  [[nodiscard]] const Relation& table() const { return *table_; }
  /// The conditions of the filter that the broker must test.
  [[nodiscard]] const std::vector<Expression>& unsent() const { return unsent_; }
  /// The table's columns, with a multi-value one as an array.
  [[nodiscard]] const Layout& source() const { return source_; }

  [[nodiscard]] std::optional<Expression> say_value(const Expression& value) const;
  /// As a value, or a multi-value column whose elements are the keys.
  [[nodiscard]] std::optional<Expression> say_key(const Expression& key) const;
  [[nodiscard]] std::optional<Expression> say_aggregate(const Expression& call) const;
  [[nodiscard]] std::optional<Expression> say_condition(const Expression& condition) const;

  /// Fills in the table, the filter, and the source of a leaf that has everything else.
  void complete(Leaf& leaf) const;

 private:
  [[nodiscard]] std::optional<Expression> in_own_columns(const Expression& expression) const;
  [[nodiscard]] Expression without_null_tests(Expression value) const;
  [[nodiscard]] Expression settle_null_test(Expression value) const;
  [[nodiscard]] std::optional<Expression> say_unfiltered(const Expression& call) const;
  /// As against virtual ones, which hold no null.
  [[nodiscard]] bool reads_stored_column(const Expression& value) const;
  [[nodiscard]] bool server_lacks(const Expression& call, std::span<const Type> operands) const;
  [[nodiscard]] std::optional<Type> agreed_type(const Expression& value) const;
  [[nodiscard]] bool agrees_on(const Expression& condition) const;

  const Relation* table_ = nullptr;
  Semantics on_server_;
  Layout source_;
  Layout typed_;  ///< `source_`, and the elements of each multi-value column.
  Replacements definitions_;
  std::vector<Expression> sent_;
  std::vector<Expression> unsent_;
};

}  // namespace cuvee
