#pragma once

#include <optional>
#include <vector>

#include "broker/plan/planner.h"
#include "broker/plan/required_properties.h"
#include "broker/plan/table_view.h"

namespace cuvee {

/// The part of the planner that makes leaves. It turns a table's rows or groups into a request to
/// servers, adds that leaf to the plan, and gives the operators that read the replies. Top-N and
/// runtime filters are pushed down here, for both dialects.
class LeafPlanner {
 public:
  /// The arguments must outlive the planner.
  LeafPlanner(const PlannerSettings& settings, PhysicalPlan& plan)
      : settings_(settings), plan_(plan) {}

  /// The rows of a table, with or without a filter.
  [[nodiscard]] QueryResult<Subplan> plan_rows(TableView view, RequiredProperties required);
  /// The groups of an aggregate over `view`, or nothing if the servers cannot make them.
  [[nodiscard]] QueryResult<std::optional<Subplan>> plan_groups(TableView view,
                                                                rel::Aggregate& aggregate,
                                                                const RequiredProperties& required);

 private:
  [[nodiscard]] std::int32_t row_budget(std::size_t columns) const;
  [[nodiscard]] std::optional<std::vector<SortKey>> order_by_keys(std::span<const SortKey> order,
                                                                  std::span<const Definition> keys,
                                                                  const Layout& pushed) const;
  bool push_down_top(Leaf& leaf, std::size_t count,
                     std::optional<std::vector<SortKey>> order) const;
  [[nodiscard]] Subplan add_leaf(Leaf leaf, TableView& view,
                                 std::span<const RuntimeFilter> filters);

  const PlannerSettings& settings_;
  PhysicalPlan& plan_;
};

/// Tests a filter's conditions in the broker.
[[nodiscard]] QueryResult<OperatorPtr> filter_in_broker(OperatorPtr input,
                                                        std::vector<Expression> conditions,
                                                        const PlannerSettings& settings);
/// Gives the columns of a grouping the names of the aggregate's keys and calls.
[[nodiscard]] QueryResult<OperatorPtr> name_groups(OperatorPtr groups,
                                                   const rel::Aggregate& aggregate);

}  // namespace cuvee
