#include "broker/plan/leaf_planner.h"

#include <algorithm>
#include <utility>

#include "broker/base/probe.h"
#include "broker/bind/multi_stage/typing.h"
#include "broker/bind/single_stage/binder.h"
#include "broker/compute/filter.h"
#include "broker/compute/grouping.h"
#include "broker/execute/relational_operators.h"

namespace cuvee {
namespace {

/// What a cell is reckoned to cost, with its copies on the way.
constexpr std::size_t cell_bytes = 16;
constexpr std::size_t leaf_rows_max = 10000000;

bool asks_the_same(const Leaf& first, const Leaf& second) {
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

/// The keys in the table's own columns, if a server can sort by them all.
std::optional<std::vector<SortKey>> say_order(const TableView& view,
                                              std::span<const SortKey> keys) {
  std::vector<SortKey> said;
  for (const SortKey& key : keys) {
    std::optional<Expression> value = view.say_value(key.expression);
    if (!value) {
      return std::nullopt;
    }
    said.push_back({*std::move(value), key.descending, key.nulls_last});
  }
  return without_redundant_keys(std::move(said));
}

/// When keys alone decide the order, a group among the first n of all is among the first n of every
/// server that has it.
std::optional<std::vector<SortKey>> order_groups(std::span<const SortKey> order,
                                                 std::span<const Definition> keys,
                                                 std::span<const Expression> said_keys) {
  std::vector<SortKey> said;
  for (const SortKey& key : order) {
    const auto found = std::ranges::find(keys, key.expression.name, &Definition::name);
    if (!key.expression.is_identifier() || found == keys.end()) {
      return std::nullopt;
    }
    said.push_back({said_keys[found - keys.begin()], key.descending, key.nulls_last});
  }
  for (const Expression& key : said_keys) {
    said.push_back({key});
  }
  return without_redundant_keys(std::move(said));
}

}  // namespace

std::int32_t LeafPlanner::row_budget(std::size_t columns) const {
  return static_cast<std::int32_t>(
      std::min(settings_.bytes_max / (cell_bytes * columns), leaf_rows_max) + 1);
}

Planned LeafPlanner::add_leaf(Leaf leaf, const TableView& view, std::span<const KeyOffer> offers) {
  for (const KeyOffer& offer : offers) {
    const std::optional<Expression> column = view.say_value(Expression::identifier(offer.column));
    const std::optional<std::size_t> position = column ? view.source().find(*column) : std::nullopt;
    if (position && takes_keys(view.source().types[*position], offer.filter.key.type())) {
      leaf.round = std::max(leaf.round, offer.round);
      leaf.narrowed_columns.push_back(*column);
      plan_.key_filters.push_back(offer.filter);
      plan_.key_filters.back().leaf = plan_.leaves.size();
      plan_.key_filters.back().column = *column;
      plan_.key_filters.back().column_type = view.source().types[*position];
    }
  }
  view.complete(leaf);
  leaf.options = settings_.options;
  auto same = std::ranges::find_if(plan_.leaves,
                                   [&](const Leaf& other) { return asks_the_same(leaf, other); });
  if (same == plan_.leaves.end()) {
    // For whoever reads a server's log, or the wire.
    leaf.options["cuveeLeaf"] = std::to_string(plan_.leaves.size()) + ":" + leaf.table;
    same = plan_.leaves.insert(same, std::move(leaf));
  } else {
    CUVEE_PROBE("plan.leaf_shared");
    ++same->readers;
  }
  return {make_scan(*same, same - plan_.leaves.begin()), same->round};
}

QueryResult<Planned> LeafPlanner::plan_rows(const TableView& view, Wishes wishes) {
  for (const Expression& condition : view.unsent()) {
    add_columns(condition, wishes.needed);
  }
  Leaf leaf;
  std::vector<Definition> columns;
  for (const Definition& column : view.table().columns) {
    if (!wishes.needed.contains(column.name)) {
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
    columns.push_back({view.table().columns[0].name + "#row", one, Type::int32});
  }
  for (const Definition& column : columns) {
    leaf.output.add(column.expression, column.type);
  }
  leaf.limit = row_budget(columns.size());
  leaf.needs_every_row = leaf.fails_when_cut = true;
  if (wishes.top && view.unsent().empty() && std::cmp_less(wishes.top->count, leaf.limit)) {
    if (std::optional<std::vector<SortKey>> order = say_order(view, wishes.top->keys)) {
      leaf.order_by = *std::move(order);
      leaf.limit = std::max(1, static_cast<std::int32_t>(wishes.top->count));
      leaf.needs_every_row = false;
    }
  }
  Planned planned = add_leaf(std::move(leaf), view, wishes.offers);
  CUVEE_ASSIGN(planned.step, make_select(planned.step, columns));
  CUVEE_ASSIGN(planned.step, make_relational_filter(planned.step, view.unsent()));
  return planned;
}

QueryResult<std::optional<Planned>> LeafPlanner::plan_groups(const TableView& view,
                                                             std::span<const Definition> keys,
                                                             std::span<const Definition> calls,
                                                             const Wishes& wishes) {
  std::vector<Expression> said_keys;
  ExpressionList said_calls;
  for (const Definition& key : keys) {
    if (std::optional<Expression> said = view.say_key(key.expression)) {
      said_keys.push_back(*std::move(said));
    }
  }
  for (const Definition& call : calls) {
    if (std::optional<Expression> said = view.say_aggregate(call.expression)) {
      said_calls.add(*std::move(said));
    }
  }
  if (!view.unsent().empty() || said_keys.size() < keys.size() ||
      said_calls.size() < calls.size()) {
    return std::nullopt;
  }
  // Without null handling, a server that has no row sends zeros and infinities, which must not
  // count.
  const bool drops_empty = keys.empty() && !settings_.null_handling;
  const Expression count_rows = Expression::count_rows();
  if (drops_empty) {
    said_calls.add_once(count_rows);
  }
  CUVEE_ASSIGN(Grouping grouping,
               Grouping::compile(said_keys, said_calls, view.source(), relational_semantics));
  Leaf leaf{.kind = calls.empty() ? Leaf::Kind::distinct : Leaf::Kind::aggregation,
            .output = grouping.states,
            .key_count = keys.size(),
            .limit = calls.empty() ? row_budget(keys.size()) : settings_.groups_max,
            .needs_every_row = !keys.empty(),
            .fails_when_cut = calls.empty() || fails_when_cut_};
  if (wishes.top && !keys.empty() && std::cmp_less(wishes.top->count, leaf.limit)) {
    if (std::optional<std::vector<SortKey>> order =
            order_groups(wishes.top->keys, keys, said_keys)) {
      leaf.order_by = *std::move(order);
      leaf.limit = std::max(1, static_cast<std::int32_t>(wishes.top->count));
      leaf.needs_every_row = false;
    }
  }
  const std::vector<SortKey> order = leaf.order_by;
  Planned planned = add_leaf(std::move(leaf), view, wishes.offers);
  if (drops_empty) {
    const Expression has_rows =
        Expression::call(Op::greater, {count_rows, Expression::literal(Value::int64(0))});
    CUVEE_ASSIGN(planned.step, make_filter(planned.step, has_rows, relational_semantics));
  }
  planned.step = make_merge(planned.step, std::move(grouping));
  if (wishes.top && !order.empty()) {
    CUVEE_PROBE("plan.first_groups_pushed");
    // The groups after these may lack the rows of some server.
    CUVEE_ASSIGN(planned.step,
                 make_sort(planned.step, order, wishes.top->count, relational_semantics));
  }
  CUVEE_ASSIGN(planned.step, name_groups(planned.step, keys, calls));
  return planned;
}

QueryResult<OperatorPtr> make_relational_filter(OperatorPtr input,
                                                std::span<const Expression> conditions) {
  if (conditions.empty()) {
    return input;
  }
  return make_filter(
      std::move(input),
      Expression::call(Op::is_true, {conjunction_of({conditions.begin(), conditions.end()})}),
      relational_semantics);
}

QueryResult<OperatorPtr> name_groups(OperatorPtr groups, std::span<const Definition> keys,
                                     std::span<const Definition> calls) {
  std::vector<Definition> columns(keys.begin(), keys.end());
  columns.insert(columns.end(), calls.begin(), calls.end());
  for (std::size_t index = 0; index < columns.size(); ++index) {
    columns[index].expression = groups->layout().columns[index];
  }
  return make_select(std::move(groups), columns);
}

}  // namespace cuvee
