#include "broker/plan/single_stage.h"

#include <algorithm>
#include <limits>

#include "broker/bind/predicates.h"
#include "broker/bind/time_text.h"
#include "broker/compute/filter.h"
#include "broker/compute/grouping.h"
#include "broker/plan/result_column.h"

namespace cuvee {
namespace {

class SingleStagePlanner {
 public:
  SingleStagePlanner(const BoundQuery& query, RowBounds bounds, Leaf& leaf)
      : query_(query),
        bounds_(bounds),
        leaf_(leaf),
        on_server_{.null_handling = leaf.null_handling, .zone = leaf.zone},
        in_broker_{.null_handling = true, .integer_arithmetic = true, .zone = leaf.zone},
        order_(query.order_by) {}

  QueryResult<OperatorPtr> plan() && {
    leaf_.source = query_.source;
    if (query_.where) {
      Expression where = *query_.where;
      CUVEE_TRY(make_zone_independent(where, leaf_.source, on_server_));
      CUVEE_ASSIGN(leaf_.filter, to_filter(where, leaf_.source, on_server_));
      // A real server does not answer a filter that it cannot build, so it is tried here first.
      CUVEE_TRY(compile_filter(*leaf_.filter, leaf_.source, on_server_));
    }
    const bool groups = !query_.keys.empty() || !query_.aggregates.empty();
    CUVEE_ASSIGN(OperatorPtr top, groups ? plan_groups() : plan_selection());
    if (query_.having) {
      CUVEE_ASSIGN(const Expression filter, to_filter(*query_.having, top->layout(), in_broker_));
      CUVEE_ASSIGN(top, make_filter(top, filter, in_broker_));
    }
    if (!order_.empty()) {
      CUVEE_ASSIGN(top, make_sort(top, order_, rows_needed(), in_broker_));
    }
    top = make_limit(top, bounds_.offset, bounds_.limit);
    std::vector<Evaluator> results;
    for (const Expression& selected : query_.select) {
      CUVEE_ASSIGN(Evaluator result, compile_result(selected, top->layout(), in_broker_));
      results.push_back(std::move(result));
    }
    return make_project(top, query_.select, query_.names, std::move(results));
  }

 private:
  /// No reply can hold more rows than its count has room for.
  [[nodiscard]] std::int32_t rows_needed() const {
    constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
    return static_cast<std::int32_t>(
        std::min(std::min(bounds_.offset, most) + std::min(bounds_.limit, most), most));
  }

  QueryResult<OperatorPtr> plan_selection() {
    ExpressionList columns;
    for (const SortKey& key : order_) {
      columns.add_once(key.expression);
    }
    for (const Expression& expression : query_.select) {
      columns.add_once(expression);
    }
    for (const Expression& column : columns) {
      CUVEE_ASSIGN(const Evaluator typed, Evaluator::compile(column, leaf_.source, on_server_));
      leaf_.output.add(column, typed.type());
    }
    leaf_.kind = Leaf::Kind::selection;
    leaf_.limit = rows_needed();
    if (leaf_.limit > 0) {
      leaf_.order_by = order_;
    }
    return make_scan(leaf_, 0);
  }

  QueryResult<OperatorPtr> plan_groups() {
    CUVEE_ASSIGN(Grouping grouping,
                 Grouping::compile(query_.keys, query_.aggregates, leaf_.source, on_server_));
    const bool has_totals = !query_.aggregates.empty();
    leaf_.kind = has_totals ? Leaf::Kind::aggregation : Leaf::Kind::distinct;
    leaf_.output = grouping.states;
    leaf_.key_count = query_.keys.size();
    leaf_.limit = std::max(rows_needed(), 1);
    if (has_totals) {
      for (const Expression& key : query_.keys) {
        order_.push_back({key});
      }
      order_ = without_redundant_keys(std::move(order_));
    }
    if (!query_.keys.empty()) {
      bound_groups(has_totals);
    }
    return make_merge(make_scan(leaf_, 0), std::move(grouping));
  }

  /// When keys alone decide the order, a group among the first n of all is among the first n of
  /// every server that has it, so its totals are whole. Otherwise servers must send every group.
  void bound_groups(bool has_totals) {
    const auto is_key = [&](const SortKey& key) { return query_.keys.contains(key.expression); };
    std::vector<SortKey> by_keys(order_.begin(), std::ranges::find_if_not(order_, is_key));
    const bool keys_decide =
        by_keys.size() == order_.size() || by_keys.size() == query_.keys.size();
    if (keys_decide && !query_.having && (!has_totals || leaf_.limit <= bounds_.groups_max)) {
      leaf_.order_by = std::move(by_keys);
    } else {
      leaf_.limit = bounds_.groups_max;
      leaf_.needs_every_row = true;
    }
  }

  const BoundQuery& query_;
  RowBounds bounds_;
  Leaf& leaf_;
  Semantics on_server_;
  Semantics in_broker_;
  /// The query's order. Groups with totals are then ordered by their keys, so that no two tie.
  std::vector<SortKey> order_;
};

}  // namespace

QueryResult<OperatorPtr> plan_single_stage(const BoundQuery& query, RowBounds bounds, Leaf& leaf) {
  return SingleStagePlanner(query, bounds, leaf).plan();
}

}  // namespace cuvee
