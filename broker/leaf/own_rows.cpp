#include "broker/leaf/own_rows.h"

#include "broker/compute/filter.h"
#include "broker/compute/grouping.h"

namespace cuvee {

QueryResult<LeafRows> answer_from_rows(const Leaf& leaf, Batch rows, const StopFlag& stop) {
  const Layout layout = Layout::of(rows);
  const Semantics semantics{.null_handling = leaf.null_handling, .zone = leaf.zone};
  if (leaf.filter) {
    CUVEE_ASSIGN(const Evaluator filter, compile_filter(*leaf.filter, layout, semantics));
    CUVEE_ASSIGN(const std::vector<RowIndex> matching, matching_rows(filter, rows));
    rows = rows.take(matching);
  }
  const std::span<const Expression> output = leaf.output.columns;
  if (leaf.kind == Leaf::Kind::aggregation) {
    CUVEE_ASSIGN(const Grouping grouping,
                 Grouping::compile(output.first(leaf.key_count), output.subspan(leaf.key_count),
                                   layout, semantics));
    GroupTable groups(grouping);
    CUVEE_TRY(groups.update(rows, stop));
    return LeafRows{groups.states()};
  }
  // The merge above a distinct leaf drops the repeats.
  LeafRows answer{leaf.output.empty_batch()};
  for (std::size_t index = 0; index < output.size(); ++index) {
    CUVEE_TRY(check_stop(stop));
    CUVEE_ASSIGN(const Evaluator column, Evaluator::compile(output[index], layout, semantics));
    CUVEE_ASSIGN(answer.rows.columns[index], column.evaluate(rows));
  }
  return answer;
}

}  // namespace cuvee
