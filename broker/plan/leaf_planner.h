#pragma once

#include <optional>
#include <vector>

#include "broker/plan/table_view.h"
#include "broker/plan/wishes.h"

namespace cuvee {

/// Makes the requests of a multi-stage plan.
class LeafPlanner {
 public:
  /// `fails_when_cut` says whether too many groups are an error, and not just flagged.
  LeafPlanner(const MultiStageSettings& settings, bool fails_when_cut, MultiStagePlan& plan)
      : settings_(settings), fails_when_cut_(fails_when_cut), plan_(plan) {}

  /// The rows of a table, with or without a filter.
  [[nodiscard]] QueryResult<Planned> plan_rows(const TableView& view, Wishes wishes);
  /// The groups of an aggregate over `view`, or nothing if the servers cannot make them.
  [[nodiscard]] QueryResult<std::optional<Planned>> plan_groups(const TableView& view,
                                                                std::span<const Definition> keys,
                                                                std::span<const Definition> calls,
                                                                const Wishes& wishes);

 private:
  [[nodiscard]] std::int32_t row_budget(std::size_t columns) const;
  [[nodiscard]] Planned add_leaf(Leaf leaf, const TableView& view,
                                 std::span<const KeyOffer> offers);

  const MultiStageSettings& settings_;
  bool fails_when_cut_;
  MultiStagePlan& plan_;
};

/// Tests conditions in the broker.
[[nodiscard]] QueryResult<OperatorPtr> make_relational_filter(
    OperatorPtr input, std::span<const Expression> conditions);
/// Names the keys and finals of a grouping as `keys` and `calls` do.
[[nodiscard]] QueryResult<OperatorPtr> name_groups(OperatorPtr groups,
                                                   std::span<const Definition> keys,
                                                   std::span<const Definition> calls);

}  // namespace cuvee
