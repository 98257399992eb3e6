#pragma once

#include <optional>
#include <vector>

#include "broker/plan/planner.h"

namespace cuvee {

/// A scan, perhaps under filters and computed columns, seen as one table. It decides which
/// expressions the table's servers may evaluate. Each `push_down` function gives an expression over
/// the table's own columns, or nothing if a server might not compute exactly what the broker would.
/// A single-stage query means whatever servers compute, so all of it is pushed down as it is.
class TableView {
 public:
  /// Gives nothing unless the relation has that shape. The relation must outlive the view.
  [[nodiscard]] static std::optional<TableView> of(Relation& relation,
                                                   const PlannerSettings& settings);

  [[nodiscard]] rel::Scan& scan() const { return *scan_; }
  /// The conditions that could not be pushed down, which the broker must test.
  [[nodiscard]] const std::vector<Expression>& residual() const { return residual_; }

  [[nodiscard]] std::optional<Expression> push_down_value(const Expression& value) const;
  [[nodiscard]] std::optional<std::vector<SortKey>> push_down_order(
      std::vector<SortKey> keys) const;
  /// The grouping that servers compute for the aggregate. `adds_count` puts COUNT(*) among its
  /// calls.
  [[nodiscard]] QueryResult<std::optional<Grouping>> push_down_grouping(rel::Aggregate& aggregate,
                                                                        bool adds_count) const;

  /// Fills in the table, the filter and the source of a leaf that has everything else. It moves
  /// them out of the view, so a view completes only one leaf.
  void complete(Leaf& leaf);

 private:
  /// Also takes a multi-value column whose elements are the keys.
  [[nodiscard]] std::optional<Expression> push_down_key(const Expression& key) const;
  [[nodiscard]] std::optional<Expression> push_down_condition(const Expression& condition) const;
  [[nodiscard]] std::optional<Expression> push_down_aggregate(const Expression& call) const;
  [[nodiscard]] std::optional<Expression> push_down_unfiltered(const Expression& call) const;
  [[nodiscard]] std::optional<Expression> in_own_columns(const Expression& expression) const;
  [[nodiscard]] Expression without_null_tests(Expression value) const;
  [[nodiscard]] Expression settle_null_test(Expression value) const;
  /// Whether the value reads a column other than the virtual ones, which hold no null.
  [[nodiscard]] bool reads_stored_column(const Expression& value) const;
  [[nodiscard]] bool server_lacks(const Expression& call, std::span<const Type> operands) const;
  [[nodiscard]] std::optional<Type> agreed_type(const Expression& value) const;
  [[nodiscard]] bool agrees_on(const Expression& condition) const;

  rel::Scan* scan_ = nullptr;
  bool is_single_stage_ = false;
  Semantics on_server_;
  Layout typed_;  ///< The expressions of the scan's columns.
  Replacements definitions_;
  std::vector<Expression> pushed_;
  std::vector<Expression> residual_;
};

}  // namespace cuvee
