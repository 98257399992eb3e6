#include "broker/plan/planner.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/compute/grouping.h"
#include "broker/execute/operators.h"
#include "broker/plan/leaf_planner.h"

namespace cuvee {
namespace {

/// Each round waits for the one before it.
constexpr int last_round_max = 3;

std::vector<Definition> required_among(std::span<const Definition> columns,
                                       const ColumnNames& required) {
  std::vector<Definition> chosen;
  std::ranges::copy_if(columns, std::back_inserter(chosen),
                       [&](const Definition& column) { return required.contains(column.name); });
  return chosen;
}

QueryStatus refuse_arrays(std::span<const Definition> keys, std::string_view construct) {
  if (std::ranges::any_of(keys, is_array, &Definition::type)) {
    return named_error(
        ErrorCode::query_planning,
        fmt::format("An array is not supported as a key of {}. To group by the elements "
                    "of a multi-value column, use ARRAY_TO_MV()",
                    construct));
  }
  return {};
}

/// Walks a tree from its root, with one plan_node for each kind of node. What a node requires of
/// its inputs goes down, and operators come back up. LeafPlanner takes over wherever servers can
/// compute a whole subtree. Planning uses the tree up.
class Planner {
 public:
  Planner(const PlannerSettings& settings, PhysicalPlan& plan)
      : settings_(settings), leaves_(settings, plan) {}

  /// The subplan gives the required columns, and perhaps others.
  QueryResult<Subplan> plan(Relation& relation, RequiredProperties required) {
    return std::visit([&](auto& node) { return plan_node(node, relation, std::move(required)); },
                      relation.node);
  }

 private:
  /// A single-stage tree has no column to prune, so nothing is required of it by name.
  void require(Relation& relation, RequiredProperties& required) const {
    if (!settings_.is_single_stage) {
      require_inputs(relation, required);
    }
  }

  static QueryResult<Subplan> plan_node(rel::Values& values, Relation& /*relation*/,
                                        const RequiredProperties& /*required*/) {
    return Subplan{make_values(values.columns, std::move(values.rows))};
  }

  /// `relation` is the scan, or a filter right above it.
  QueryResult<Subplan> plan_node(rel::Scan& /*scan*/, Relation& relation,
                                 RequiredProperties required) {
    std::optional<TableView> view = TableView::of(relation, settings_);
    CUVEE_ASSERT(view.has_value(), "a table has a view");
    return leaves_.plan_rows(*std::move(view), std::move(required));
  }

  QueryResult<Subplan> plan_node(rel::OuterKeys& keys, Relation& /*relation*/,
                                 const RequiredProperties& /*required*/) {
    return group_in_broker(anchors_.at(keys.anchor), {std::move(keys.columns)});
  }

  QueryResult<Subplan> plan_node(rel::Filter& filter, Relation& relation,
                                 RequiredProperties required) {
    if (auto* scan = relation.inputs[0].as<rel::Scan>()) {
      return plan_node(*scan, relation, std::move(required));
    }
    require(relation, required);
    required.top.reset();
    CUVEE_ASSIGN(Subplan planned, plan(relation.inputs[0], std::move(required)));
    CUVEE_ASSIGN(planned.root, filter_in_broker(planned.root, filter.conditions, settings_));
    return planned;
  }

  QueryResult<Subplan> plan_node(rel::Extend& extend, Relation& relation,
                                 RequiredProperties required) {
    const Replacements definitions = definitions_of(extend.columns);
    extend.columns = required_among(extend.columns, required.columns);
    RequiredProperties below{required.columns,
                             filters_below(std::move(required.filters), definitions),
                             top_below(std::move(required.top), definitions)};
    require(relation, below);
    CUVEE_ASSIGN(Subplan planned, plan(relation.inputs[0], std::move(below)));
    if (extend.columns.empty()) {
      return planned;
    }
    const Layout& input = planned.root->layout();
    for (std::size_t index = 0; index < input.columns.size(); ++index) {
      if (required.columns.contains(input.columns[index].name)) {
        extend.columns.push_back(
            {input.columns[index].name, input.columns[index], input.types[index]});
      }
    }
    CUVEE_ASSIGN(planned.root, make_select(planned.root, extend.columns));
    return planned;
  }

  static QueryResult<Subplan> group_in_broker(Subplan input, const rel::Aggregate& aggregate) {
    CUVEE_TRY(refuse_arrays(aggregate.keys, "a correlated subquery"));
    CUVEE_ASSIGN(Grouping grouping,
                 Grouping::compile(transformed(aggregate.keys, &Definition::expression),
                                   transformed(aggregate.calls, &Definition::expression),
                                   input.root->layout(), relational_semantics));
    CUVEE_ASSIGN(input.root,
                 name_groups(make_aggregate(input.root, std::move(grouping)), aggregate));
    return input;
  }

  QueryResult<Subplan> plan_node(rel::Aggregate& aggregate, Relation& relation,
                                 RequiredProperties required) {
    if (!settings_.is_single_stage) {
      CUVEE_TRY(refuse_arrays(aggregate.keys, "GROUP BY, DISTINCT or UNION"));
      if (std::vector<Definition> calls = required_among(aggregate.calls, required.columns);
          !calls.empty() || !aggregate.keys.empty()) {
        aggregate.calls = std::move(calls);
      }
      const Replacements keys = definitions_of(aggregate.keys);
      std::erase_if(required.filters, [&](const RuntimeFilter& filter) {
        return !keys.contains(filter.column.name);
      });
      required.filters = filters_below(std::move(required.filters), keys);
    }
    if (std::optional<TableView> view = TableView::of(relation.inputs[0], settings_)) {
      CUVEE_ASSIGN(std::optional<Subplan> pushed,
                   leaves_.plan_groups(*std::move(view), aggregate, required));
      if (pushed) {
        return *std::move(pushed);
      }
    }
    RequiredProperties below{{}, std::move(required.filters)};
    require(relation, below);
    CUVEE_ASSIGN(Subplan input, plan(relation.inputs[0], std::move(below)));
    return group_in_broker(std::move(input), aggregate);
  }

  QueryResult<Subplan> plan_node(rel::Window& window, Relation& relation,
                                 RequiredProperties required) {
    std::erase_if(window.calls, [&](const WindowCall& call) {
      return !required.columns.contains(call.column.name);
    });
    if (window.calls.empty()) {
      return plan(relation.inputs[0], std::move(required));
    }
    RequiredProperties below{std::move(required.columns)};
    require(relation, below);
    CUVEE_ASSIGN(Subplan planned, plan(relation.inputs[0], std::move(below)));
    CUVEE_ASSIGN(planned.root, make_window(planned.root, window));
    return planned;
  }

  QueryResult<Subplan> plan_node(rel::Order& order, Relation& relation,
                                 RequiredProperties required) {
    constexpr std::int64_t most = std::numeric_limits<RowIndex>::max();
    const std::int64_t limit = std::min(order.limit.value_or(most), most);
    auto count = static_cast<std::size_t>(std::min(order.offset, most) + limit);
    if (settings_.is_single_stage) {
      // The count becomes the LIMIT of a request, which has 32 bits.
      count = std::min<std::size_t>(count, std::numeric_limits<std::int32_t>::max());
    }
    require(relation, required);
    required.top = order.limit ? std::optional(TopN{count, order.keys}) : std::nullopt;
    if (order.cuts_rows()) {
      required.filters.clear();
    }
    CUVEE_ASSIGN(Subplan planned, plan(relation.inputs[0], std::move(required)));
    if (!order.keys.empty()) {
      CUVEE_ASSIGN(planned.root,
                   make_sort(planned.root, std::move(order.keys), count, settings_.in_broker));
    }
    if (order.cuts_rows()) {
      planned.root = make_limit(planned.root, order.offset, limit);
    }
    return planned;
  }

  QueryResult<Subplan> plan_node(rel::SetOperation& operation, Relation& relation,
                                 const RequiredProperties& required) {
    const bool unites = operation.kind == ast::Query::Kind::set_union;
    CUVEE_TRY(unites ? QueryStatus() : refuse_arrays(operation.columns, "INTERSECT or EXCEPT"));
    std::vector<OperatorPtr> steps;
    int round = 0;
    for (std::size_t input = 0; input < relation.inputs.size(); ++input) {
      std::vector<Definition> columns = operation.columns;
      for (std::size_t index = 0; index < columns.size(); ++index) {
        columns[index].expression = operation.operands[input][index];
      }
      const Replacements definitions = definitions_of(columns);
      if (unites) {
        std::vector<Definition> chosen = required_among(columns, required.columns);
        columns = chosen.empty() ? std::vector{columns[0]} : std::move(chosen);
      }
      RequiredProperties below{{},
                               filters_below(required.filters, definitions),
                               unites ? top_below(required.top, definitions) : std::nullopt};
      for (const Definition& column : columns) {
        add_columns(column.expression, below.columns);
      }
      CUVEE_ASSIGN(const Subplan planned, plan(relation.inputs[input], std::move(below)));
      CUVEE_ASSIGN(steps.emplace_back(), make_select(planned.root, columns));
      round = std::max(round, planned.round);
    }
    return Subplan{make_set_operation(steps, operation.kind, operation.keeps_duplicates), round};
  }

  QueryResult<Subplan> plan_node(rel::Join& join, Relation& relation,
                                 const RequiredProperties& required) {
    std::array<RequiredProperties, 2> sides = required_of_sides(relation, required);
    const std::optional<std::size_t> source = key_source_of(relation);
    const std::size_t first = source.value_or(0);
    const std::size_t second = 1 - first;
    const ColumnTypes target = columns_of(relation.inputs[second]);
    std::array<Subplan, 2> planned;
    CUVEE_ASSIGN(planned[first], plan(relation.inputs[first], std::move(sides[first])));
    const bool narrows = source && planned[first].round < last_round_max &&
                         !runtime_filters_of(join, planned[first], target).empty();
    if (narrows || join.anchor != 0) {
      planned[first].root = make_shared_operator(planned[first].root, ++slots_);
      anchors_[join.anchor] = planned[first];
    }
    if (narrows) {
      std::ranges::move(runtime_filters_of(join, planned[first], target),
                        std::back_inserter(sides[second].filters));
    }
    CUVEE_ASSIGN(planned[second], plan(relation.inputs[second], std::move(sides[second])));
    const bool takes_any = required.top && required.top->keys.empty();
    CUVEE_ASSIGN(OperatorPtr step,
                 make_join(planned[0].root, planned[1].root, join, required.columns,
                           takes_any ? std::optional(required.top->count) : std::nullopt));
    return Subplan{std::move(step), std::max(planned[0].round, planned[1].round)};
  }

  const PlannerSettings& settings_;
  LeafPlanner leaves_;
  std::map<int, Subplan> anchors_;
  std::size_t slots_ = 0;
};

}  // namespace

QueryResult<PhysicalPlan> plan_query(LogicalPlan query, PlannerSettings settings) {
  RequiredProperties required;
  if (!settings.is_single_stage) {
    for (const Definition& output : query.outputs) {
      add_columns(output.expression, required.columns);
    }
    // Missing groups of one table are missing rows, but a join could make wrong rows of them.
    settings.fails_on_groups_limit |=
        std::ranges::count_if(nodes_of(query.relation), &Relation::is<rel::Scan>) > 1;
  }
  PhysicalPlan plan;
  CUVEE_ASSIGN(const Subplan planned,
               Planner(settings, plan).plan(query.relation, std::move(required)));
  CUVEE_ASSIGN(plan.root, settings.is_single_stage
                              ? project_result(planned.root, query.outputs, settings.in_broker)
                              : make_select(planned.root, query.outputs));
  return plan;
}

}  // namespace cuvee
