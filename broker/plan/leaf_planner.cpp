#include "broker/plan/leaf_planner.h"

#include <algorithm>
#include <utility>

#include "broker/base/probe.h"
#include "broker/bind/multi_stage/typing.h"
#include "broker/compute/grouping.h"
#include "broker/execute/operators.h"

namespace cuvee {
namespace {

/// The estimated cost of one cell, with the copies that are made of it.
constexpr std::size_t cell_bytes = 16;
constexpr std::size_t leaf_rows_max = 10000000;

bool is_same_request(const Leaf& first, const Leaf& second) {
  return first.table == second.table && first.kind == second.kind &&
         first.key_count == second.key_count && first.output.columns == second.output.columns &&
         first.filter == second.filter && first.needs_every_row && second.needs_every_row &&
         first.round == 0 && second.round == 0;
}

/// Keys are sent as literals, which must mean exactly the same value there.
bool takes_keys(Type column, Type keys) {
  return (is_whole_type(column) && is_whole_type(keys)) ||
         (column == keys &&
          (column == Type::string || column == Type::timestamp || column == Type::bytes));
}

/// The columns of the scan that are `required` or that its residual filter reads, or else a
/// constant.
QueryResult<std::vector<Definition>> prune_scan(const TableView& view, ColumnNames required) {
  for (const Expression& condition : view.residual()) {
    add_columns(condition, required);
  }
  std::vector<Definition> columns;
  for (const Definition& column : view.scan().columns) {
    if (!required.contains(column.name)) {
      continue;
    }
    if (column.expression.is_call(array_to_mv)) {
      return invalid_query(
          "ARRAY_TO_MV is supported only where its table's servers can evaluate it: "
          "compared with literals in WHERE, or as a key of GROUP BY");
    }
    columns.push_back(column);
  }
  if (columns.empty()) {
    const Expression one = Expression::literal(Value::int32(1));
    columns.push_back({view.scan().columns[0].name + "#row", one, Type::int32});
  }
  return columns;
}

}  // namespace

std::int32_t LeafPlanner::row_budget(std::size_t columns) const {
  return static_cast<std::int32_t>(
      std::min(settings_.bytes_max / (cell_bytes * columns), leaf_rows_max) + 1);
}

/// Restates an order of groups over the keys as they were `pushed` down, if keys alone decide it. A
/// group among the first n of all is then among the first n of every server that has it, so its
/// totals are whole. In any other order, servers must send every group.
std::optional<std::vector<SortKey>> LeafPlanner::order_by_keys(std::span<const SortKey> order,
                                                               std::span<const Definition> keys,
                                                               const Layout& pushed) const {
  const auto position_of = [&](const Expression& key) -> std::size_t {
    if (settings_.is_single_stage) {
      return pushed.find(key).value_or(keys.size());
    }
    return key.is_identifier() ? std::ranges::find(keys, key.name, &Definition::name) - keys.begin()
                               : keys.size();
  };
  std::vector<SortKey> by_keys;
  for (const SortKey& key : order) {
    const std::size_t position = position_of(key.expression);
    if (position >= keys.size()) {
      // A single-stage order repeats no key, so what follows all the keys decides nothing.
      const bool has_all = settings_.is_single_stage && by_keys.size() == keys.size();
      return has_all ? std::optional(std::move(by_keys)) : std::nullopt;
    }
    by_keys.push_back({pushed.columns[position], key.descending, key.nulls_last});
  }
  // Every server must break ties alike. The single-stage binder has already seen to that.
  if (settings_.is_single_stage) {
    return by_keys;
  }
  for (std::size_t position = 0; position < keys.size(); ++position) {
    by_keys.push_back({pushed.columns[position]});
  }
  return without_redundant_keys(std::move(by_keys));
}

/// Asks each server for only its first `count` rows or groups, if it can sort them in `order` and
/// they fit the leaf's limit. Says whether it did.
bool LeafPlanner::push_down_top(Leaf& leaf, std::size_t count,
                                std::optional<std::vector<SortKey>> order) const {
  // Only numGroupsLimit bounds a single-stage query, and only if it has aggregates.
  const bool fits = settings_.is_single_stage ? leaf.kind != Leaf::Kind::aggregation ||
                                                    std::cmp_less_equal(count, leaf.limit)
                                              : std::cmp_less(count, leaf.limit);
  if (!order || !fits) {
    return false;
  }
  const bool takes_zero = settings_.is_single_stage && leaf.kind == Leaf::Kind::selection;
  leaf.limit = std::max(takes_zero ? 0 : 1, static_cast<std::int32_t>(count));
  leaf.order_by = leaf.limit > 0 ? *std::move(order) : std::vector<SortKey>();
  leaf.needs_every_row = false;
  return true;
}

Subplan LeafPlanner::add_leaf(Leaf leaf, TableView& view, std::span<const RuntimeFilter> filters) {
  const Layout& source = view.scan().source;
  for (const RuntimeFilter& filter : filters) {
    const std::optional<Expression> column = view.push_down_value(filter.column);
    const std::optional<std::size_t> position = column ? source.find(*column) : std::nullopt;
    if (position && takes_keys(source.types[*position], filter.key.type())) {
      leaf.round = std::max(leaf.round, filter.round);
      leaf.narrowed_columns.push_back(*column);
      RuntimeFilter& taken = plan_.runtime_filters.emplace_back(filter);
      taken.leaf = plan_.leaves.size();
      taken.column = *column;
      taken.column_type = source.types[*position];
    }
  }
  view.complete(leaf);
  leaf.options = settings_.options;
  auto same = std::ranges::find_if(plan_.leaves,
                                   [&](const Leaf& other) { return is_same_request(leaf, other); });
  if (same == plan_.leaves.end()) {
    if (!settings_.is_single_stage) {
      // The option tells a query's requests apart in a server's log, or on the wire.
      leaf.options["cuveeLeaf"] = std::to_string(plan_.leaves.size()) + ":" + leaf.table;
    }
    same = plan_.leaves.insert(same, std::move(leaf));
  } else {
    CUVEE_PROBE("plan.leaf_shared");
    ++same->readers;
  }
  return {make_scan(*same, same - plan_.leaves.begin()), same->round};
}

QueryResult<Subplan> LeafPlanner::plan_rows(TableView view, RequiredProperties required) {
  std::vector<Definition>& columns = view.scan().columns;
  if (!settings_.is_single_stage) {
    CUVEE_ASSIGN(columns, prune_scan(view, std::move(required.columns)));
  }
  Leaf leaf{.limit = row_budget(columns.size()),
            .needs_every_row = true,
            .fails_when_cut = !settings_.is_single_stage};
  for (const Definition& column : columns) {
    leaf.output.add(column.expression, column.type);
  }
  if (required.top && view.residual().empty()) {
    push_down_top(leaf, required.top->count, view.push_down_order(std::move(required.top->keys)));
  }
  Subplan planned = add_leaf(std::move(leaf), view, required.filters);
  if (!settings_.is_single_stage) {
    CUVEE_ASSIGN(planned.root, make_select(planned.root, columns));
    CUVEE_ASSIGN(planned.root, filter_in_broker(planned.root, view.residual(), settings_));
  }
  return planned;
}

QueryResult<std::optional<Subplan>> LeafPlanner::plan_groups(TableView view,
                                                             rel::Aggregate& aggregate,
                                                             const RequiredProperties& required) {
  const bool is_multi_stage = !settings_.is_single_stage;
  const std::vector<Definition>& keys = aggregate.keys;
  const bool is_distinct = aggregate.calls.empty();
  // Without null handling, a server that has no row sends zeros and infinities, which must not
  // count in a multi-stage query.
  const bool drops_empty = is_multi_stage && keys.empty() && !settings_.on_server.null_handling;
  CUVEE_ASSIGN(std::optional<Grouping> grouping, view.push_down_grouping(aggregate, drops_empty));
  if (!grouping) {
    return std::nullopt;
  }
  Leaf leaf{.kind = is_distinct ? Leaf::Kind::distinct : Leaf::Kind::aggregation,
            .output = grouping->states,
            .key_count = keys.size(),
            .limit = is_distinct && is_multi_stage ? row_budget(keys.size())
                     : keys.empty()                ? settings_.ungrouped_limit
                                                   : settings_.groups_max,
            .needs_every_row = !keys.empty(),
            .fails_when_cut = (is_multi_stage && is_distinct) || settings_.fails_on_groups_limit};
  const bool is_cut = required.top && !keys.empty() &&
                      push_down_top(leaf, required.top->count,
                                    order_by_keys(required.top->keys, keys, grouping->states));
  Subplan planned = add_leaf(std::move(leaf), view, required.filters);
  if (drops_empty) {
    const Expression has_rows = Expression::call(
        Op::greater, {Expression::count_rows(), Expression::literal(Value::int64(0))});
    CUVEE_ASSIGN(planned.root, make_filter(planned.root, has_rows, relational_semantics));
  }
  planned.root = make_merge(planned.root, *std::move(grouping));
  // In a single-stage query, the sort and the limit come next anyway.
  if (!is_multi_stage) {
    return planned;
  }
  if (is_cut && !plan_.leaves.back().order_by.empty()) {
    CUVEE_PROBE("plan.first_groups_pushed");
    // The groups after the first `count` may lack the rows of some server.
    CUVEE_ASSIGN(planned.root, make_sort(planned.root, plan_.leaves.back().order_by,
                                         required.top->count, relational_semantics));
  }
  CUVEE_ASSIGN(planned.root, name_groups(planned.root, aggregate));
  return planned;
}

QueryResult<OperatorPtr> filter_in_broker(OperatorPtr input, std::vector<Expression> conditions,
                                          const PlannerSettings& settings) {
  if (conditions.empty()) {
    return input;
  }
  const Expression all = conjunction_of(std::move(conditions));
  return make_filter(std::move(input),
                     settings.is_single_stage ? all : Expression::call(Op::is_true, {all}),
                     settings.in_broker);
}

QueryResult<OperatorPtr> name_groups(OperatorPtr groups, const rel::Aggregate& aggregate) {
  std::vector<Definition> columns = aggregate.keys;
  columns.insert(columns.end(), aggregate.calls.begin(), aggregate.calls.end());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    columns[index].expression = groups->layout().columns[index];
  }
  return make_select(std::move(groups), columns);
}

}  // namespace cuvee
