#include <algorithm>

#include "broker/base/probe.h"
#include "broker/compute/grouping.h"
#include "fakes/server/query/collector.h"

namespace cuvee::fakes {

namespace {

using ShapeKind = QueryShape::Kind;

/// A setting of zero or less, or past what a table can hold, means no bound.
std::size_t as_group_bound(std::int64_t setting) {
  return setting > 0 && setting < no_group ? static_cast<std::size_t>(setting) : no_group;
}

class GroupCollector final : public Collector {
 public:
  GroupCollector(CollectorSetup setup, Grouping grouping, std::optional<Ordering> ordering)
      : shape_(setup.shape),
        options_(setup.options),
        stop_(setup.stop),
        grouping_(std::move(grouping)),
        ordering_(std::move(ordering)),
        total_(grouping_, total_max()) {}

  QueryResult<std::size_t> add(const Batch& rows) override {
    if (shape_.kind != ShapeKind::distinct && !segment_) {
      segment_.emplace(grouping_, as_group_bound(options_.groups_limit));
    }
    CUVEE_TRY((segment_ ? *segment_ : total_).update(rows, stop_));
    return rows.row_count();
  }

  QueryStatus end_segment() override {
    if (!segment_) {
      return {};
    }
    limit_reached_ |=
        !shape_.keys.empty() && segment_->size() >= as_group_bound(options_.groups_limit);
    CUVEE_TRY(absorb(*std::exchange(segment_, std::nullopt)));

    const std::size_t size = trim_size(options_.server_trim_size_min);
    if (ordering_ && total_.size() >= std::max(as_group_bound(options_.trim_threshold), 2 * size)) {
      CUVEE_ASSIGN(const Batch kept, trimmed_states(total_, size));
      total_ = GroupTable(grouping_);
      CUVEE_TRY(total_.merge(kept, stop_));
    }
    return {};
  }

  [[nodiscard]] bool is_full() const override {
    return shape_.limit == 0 ||
           (shape_.kind == ShapeKind::distinct && !ordering_ && total_.size() >= shape_.limit);
  }

  QueryResult<Batch> finish(Metadata& metadata) override {
    if (limit_reached_) {
      CUVEE_PROBE("server.groups_limit_reached");
      metadata.numbers[MetadataKey::groups_limit_reached] = 1;
    }
    if (trimmed_) {
      metadata.numbers[MetadataKey::groups_trimmed] = 1;
    }
    const bool is_final = options_.final_result || (options_.final_result_unpartitioned &&
                                                    shape_.kind == ShapeKind::group_by);
    Batch groups = is_final ? total_.finals() : total_.states();
    if (shape_.limit == 0) {
      return groups.slice(0, 0);
    }
    // This last trim sets no flag in the reply.
    if (ordering_ && (options_.final_result || total_.size() > kept_count())) {
      CUVEE_ASSIGN(const auto top, ordering_->top(total_.finals(), kept_count(), stop_));
      return groups.take(top);
    }
    return groups;
  }

 private:
  QueryStatus absorb(GroupTable segment) {
    const std::size_t size = trim_size(options_.segment_trim_size_min);
    // Often there is only one segment, whose groups then need not be built twice.
    if (!std::exchange(has_absorbed_, true) && segment.size() <= std::min(size, total_max())) {
      total_ = std::move(segment);
      total_.set_groups_max(total_max());
      return {};
    }
    CUVEE_ASSIGN(const Batch states, trimmed_states(segment, size));
    return total_.merge(states, stop_);
  }

  [[nodiscard]] std::size_t total_max() const {
    return ordering_ || shape_.keys.empty() ? no_group : kept_count();
  }

  [[nodiscard]] std::size_t trim_size(std::int64_t size_min) const {
    return std::min<std::size_t>(std::max(5 * shape_.limit, as_group_bound(size_min)), no_group);
  }

  /// How many groups a reply has at most.
  [[nodiscard]] std::size_t kept_count() const {
    const auto is_sorted_by = [this](const Expression& key) {
      return std::ranges::find(shape_.order, key, &SortKey::expression) != shape_.order.end();
    };
    const bool sorts_by_keys =
        shape_.order.size() == shape_.keys.size() && std::ranges::all_of(shape_.keys, is_sorted_by);
    const bool needs_spare_groups =
        shape_.has_having || (!shape_.order.empty() && !sorts_by_keys && !options_.final_result);
    return shape_.kind == ShapeKind::group_by && needs_spare_groups
               ? trim_size(options_.server_trim_size_min)
               : shape_.limit;
  }

  QueryResult<Batch> trimmed_states(const GroupTable& table, std::size_t size) {
    if (shape_.order.empty() || table.size() <= size) {
      return table.states();
    }
    trimmed_ = true;
    CUVEE_ASSIGN(const auto top, ordering_->top(table.finals(), size, stop_));
    return table.states().take(top);
  }

  const QueryShape& shape_;
  const RequestOptions& options_;
  const StopFlag& stop_;
  Grouping grouping_;
  std::optional<Ordering> ordering_;
  GroupTable total_;
  std::optional<GroupTable> segment_;  ///< The limit on groups applies to each segment separately.
  bool has_absorbed_ = false;
  bool limit_reached_ = false;
  bool trimmed_ = false;
};

}  // namespace

QueryResult<std::unique_ptr<Collector>> collect_groups(CollectorSetup setup, const Layout& input) {
  const QueryShape& shape = setup.shape;
  Semantics semantics = setup.options.semantics();
  CUVEE_ASSIGN(Grouping grouping,
               Grouping::compile(shape.keys, shape.aggregates, input, semantics));
  semantics.integer_arithmetic = true;
  // An aggregate that compute does not know would otherwise be left out of the reply unnoticed.
  for (const Expression& result : shape.results) {
    if (!Evaluator::compile(result, grouping.finals, semantics)) {
      return QueryError{ErrorCode::query_validation,
                        "Unsupported in a query with aggregates: " + to_string(result)};
    }
  }

  std::vector<SortKey> order = shape.order;
  if (order.empty() && shape.kind == ShapeKind::group_by && setup.options.accurate_without_order) {
    for (const Expression& key : shape.keys) {
      order.push_back({key});
    }
  }
  std::optional<Ordering> ordering;
  if (!order.empty()) {
    CUVEE_ASSIGN(ordering, Ordering::compile(order, grouping.finals, semantics));
  }
  return std::make_unique<GroupCollector>(setup, std::move(grouping), std::move(ordering));
}

}  // namespace cuvee::fakes
