#include "broker/plan/multi_stage.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <limits>
#include <map>

#include <fmt/format.h>

#include "broker/bind/rewrite.h"
#include "broker/compute/grouping.h"
#include "broker/execute/relational_operators.h"
#include "broker/plan/leaf_planner.h"

namespace cuvee {
namespace {

/// Each round waits for the one before it.
constexpr int last_round_max = 3;

std::size_t count_tables(const Relation& relation) {
  std::size_t tables = relation.kind == Relation::Kind::table ? 1 : 0;
  for (const Relation& input : relation.inputs) {
    tables += count_tables(input);
  }
  return tables;
}

std::vector<Definition> those_needed(std::span<const Definition> columns,
                                     const ColumnNames& needed) {
  std::vector<Definition> chosen;
  std::ranges::copy_if(columns, std::back_inserter(chosen),
                       [&](const Definition& column) { return needed.contains(column.name); });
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

class MultiStagePlanner {
 public:
  MultiStagePlanner(const MultiStageSettings& settings, bool fails_when_cut, MultiStagePlan& plan)
      : null_handling_(settings.null_handling), leaves_(settings, fails_when_cut, plan) {}

  /// The step has the relation's needed columns, and perhaps others.
  QueryResult<Planned> plan(Relation& relation, Wishes wishes) {
    using enum Relation::Kind;
    if (relation.kind == table || (relation.kind == filter && relation.inputs[0].kind == table)) {
      const std::optional<TableView> view = TableView::of(relation, null_handling_);
      CUVEE_ASSERT(view.has_value(), "a table has a view");
      return leaves_.plan_rows(*view, std::move(wishes));
    }
    switch (relation.kind) {
      case outer_keys:
        return group_in_broker(anchors_.at(relation.anchor), relation.columns, {});
      case filter:
        return plan_filter(relation, std::move(wishes));
      case extend:
        return plan_extend(relation, std::move(wishes));
      case aggregate:
        return plan_aggregate(relation, std::move(wishes));
      case window:
        return plan_window(relation, std::move(wishes));
      case join:
        return plan_join(relation, wishes);
      case order:
        return plan_order(relation, std::move(wishes));
      case combine:
        return plan_combination(relation, wishes);
      default:
        return Planned{make_values(relation.columns, relation.rows)};
    }
  }

 private:
  QueryResult<Planned> plan_filter(Relation& relation, Wishes wishes) {
    need_own(relation, wishes);
    wishes.top.reset();
    CUVEE_ASSIGN(Planned planned, plan(relation.inputs[0], std::move(wishes)));
    CUVEE_ASSIGN(planned.step, make_relational_filter(planned.step, relation.conditions));
    return planned;
  }

  QueryResult<Planned> plan_extend(Relation& relation, Wishes wishes) {
    const Replacements definitions = definitions_of(relation.columns);
    relation.columns = those_needed(relation.columns, wishes.needed);
    Wishes below{wishes.needed, offers_below(std::move(wishes.offers), definitions),
                 top_below(std::move(wishes.top), definitions)};
    need_own(relation, below);
    CUVEE_ASSIGN(Planned planned, plan(relation.inputs[0], std::move(below)));
    if (relation.columns.empty()) {
      return planned;
    }
    const Layout& input = planned.step->layout();
    for (std::size_t index = 0; index < input.columns.size(); ++index) {
      if (wishes.needed.contains(input.columns[index].name)) {
        relation.columns.push_back(
            {input.columns[index].name, input.columns[index], input.types[index]});
      }
    }
    CUVEE_ASSIGN(planned.step, make_select(planned.step, relation.columns));
    return planned;
  }

  static QueryResult<Planned> group_in_broker(Planned input, std::span<const Definition> keys,
                                              std::span<const Definition> calls) {
    CUVEE_TRY(refuse_arrays(keys, "a correlated subquery"));
    const auto expressions = [](std::span<const Definition> columns) {
      std::vector<Expression> list(columns.size());
      std::ranges::transform(columns, list.begin(), &Definition::expression);
      return list;
    };
    CUVEE_ASSIGN(Grouping grouping, Grouping::compile(expressions(keys), expressions(calls),
                                                      input.step->layout(), relational_semantics));
    CUVEE_ASSIGN(input.step,
                 name_groups(make_aggregate(input.step, std::move(grouping)), keys, calls));
    return input;
  }

  QueryResult<Planned> plan_aggregate(Relation& relation, Wishes wishes) {
    CUVEE_TRY(refuse_arrays(relation.keys, "GROUP BY, DISTINCT or UNION"));
    if (std::vector<Definition> calls = those_needed(relation.columns, wishes.needed);
        !calls.empty() || !relation.keys.empty()) {
      relation.columns = std::move(calls);
    }
    const Replacements keys = definitions_of(relation.keys);
    std::erase_if(wishes.offers,
                  [&](const KeyOffer& offer) { return !keys.contains(offer.column); });
    wishes.offers = offers_below(std::move(wishes.offers), keys);
    if (const std::optional<TableView> view = TableView::of(relation.inputs[0], null_handling_)) {
      CUVEE_ASSIGN(std::optional<Planned> pushed,
                   leaves_.plan_groups(*view, relation.keys, relation.columns, wishes));
      if (pushed) {
        return *std::move(pushed);
      }
    }
    Wishes below{{}, std::move(wishes.offers)};
    need_own(relation, below);
    CUVEE_ASSIGN(Planned input, plan(relation.inputs[0], std::move(below)));
    return group_in_broker(std::move(input), relation.keys, relation.columns);
  }

  QueryResult<Planned> plan_window(Relation& relation, Wishes wishes) {
    std::erase_if(relation.window.calls, [&](const WindowCall& call) {
      return !wishes.needed.contains(call.column.name);
    });
    if (relation.window.calls.empty()) {
      return plan(relation.inputs[0], std::move(wishes));
    }
    Wishes below{std::move(wishes.needed)};
    need_own(relation, below);
    CUVEE_ASSIGN(Planned planned, plan(relation.inputs[0], std::move(below)));
    CUVEE_ASSIGN(planned.step, make_window(planned.step, relation.window));
    return planned;
  }

  QueryResult<Planned> plan_order(Relation& relation, Wishes wishes) {
    constexpr std::int64_t most = std::numeric_limits<RowIndex>::max();
    const std::int64_t limit = std::min(relation.limit.value_or(most), most);
    const auto count = static_cast<std::size_t>(std::min(relation.offset, most) + limit);
    need_own(relation, wishes);
    wishes.top =
        relation.limit ? std::optional(Wishes::Top{count, relation.order_by}) : std::nullopt;
    if (relation.cuts_rows()) {
      wishes.offers.clear();
    }
    CUVEE_ASSIGN(Planned planned, plan(relation.inputs[0], std::move(wishes)));
    if (!relation.order_by.empty()) {
      CUVEE_ASSIGN(planned.step,
                   make_sort(planned.step, relation.order_by, count, relational_semantics));
    }
    if (relation.cuts_rows()) {
      planned.step = make_limit(planned.step, relation.offset, limit);
    }
    return planned;
  }

  QueryResult<Planned> plan_combination(Relation& relation, const Wishes& wishes) {
    const bool unites = relation.operation == ast::Query::Kind::set_union;
    CUVEE_TRY(unites ? QueryStatus() : refuse_arrays(relation.columns, "INTERSECT or EXCEPT"));
    std::vector<OperatorPtr> steps;
    int round = 0;
    for (std::size_t input = 0; input < relation.inputs.size(); ++input) {
      std::vector<Definition> columns = relation.columns;
      for (std::size_t index = 0; index < columns.size(); ++index) {
        columns[index].expression = relation.operands[input][index];
      }
      const Replacements definitions = definitions_of(columns);
      if (unites) {
        std::vector<Definition> chosen = those_needed(columns, wishes.needed);
        columns = chosen.empty() ? std::vector{columns[0]} : std::move(chosen);
      }
      Wishes below{{},
                   offers_below(wishes.offers, definitions),
                   unites ? top_below(wishes.top, definitions) : std::nullopt};
      for (const Definition& column : columns) {
        add_columns(column.expression, below.needed);
      }
      CUVEE_ASSIGN(const Planned planned, plan(relation.inputs[input], std::move(below)));
      CUVEE_ASSIGN(steps.emplace_back(), make_select(planned.step, columns));
      round = std::max(round, planned.round);
    }
    return Planned{make_set_operation(steps, relation.operation, relation.keeps_duplicates), round};
  }

  QueryResult<Planned> plan_join(Relation& relation, const Wishes& wishes) {
    std::array<Wishes, 2> sides = divide_wishes(relation, wishes);
    const std::optional<std::size_t> source = key_source_of(relation);
    const std::size_t first = source.value_or(0);
    const std::size_t second = 1 - first;
    const ColumnTypes target = columns_of(relation.inputs[second]);
    std::array<Planned, 2> planned;
    CUVEE_ASSIGN(planned[first], plan(relation.inputs[first], std::move(sides[first])));
    const bool narrows = source && planned[first].round < last_round_max &&
                         !offer_keys(relation.join, planned[first], target).empty();
    if (narrows || relation.anchor != 0) {
      planned[first].step = make_shared_step(planned[first].step, ++slots_);
      anchors_[relation.anchor] = planned[first];
    }
    if (narrows) {
      std::ranges::move(offer_keys(relation.join, planned[first], target),
                        std::back_inserter(sides[second].offers));
    }
    CUVEE_ASSIGN(planned[second], plan(relation.inputs[second], std::move(sides[second])));
    const bool takes_any = wishes.top && wishes.top->keys.empty();
    CUVEE_ASSIGN(OperatorPtr step,
                 make_join(planned[0].step, planned[1].step, relation.join, wishes.needed,
                           takes_any ? std::optional(wishes.top->count) : std::nullopt));
    return Planned{std::move(step), std::max(planned[0].round, planned[1].round)};
  }

  bool null_handling_;
  LeafPlanner leaves_;
  std::map<int, Planned> anchors_;
  std::size_t slots_ = 0;
};

}  // namespace

QueryResult<MultiStagePlan> plan_multi_stage(BoundRelation query,
                                             const MultiStageSettings& settings) {
  Relation relation = rewrite(std::move(query.relation));
  std::vector<Definition> outputs;
  Wishes wishes;
  for (auto& [name, term] : query.outputs) {
    add_columns(term.expression, wishes.needed);
    outputs.push_back({std::move(name), std::move(term.expression), term.type});
  }
  // Missing groups of one table are missing rows, but a join could make wrong rows of them.
  const bool fails_when_cut = settings.fails_on_groups_limit || count_tables(relation) > 1;
  MultiStagePlan plan;
  CUVEE_ASSIGN(const Planned planned,
               MultiStagePlanner(settings, fails_when_cut, plan).plan(relation, std::move(wishes)));
  CUVEE_ASSIGN(plan.root, make_select(planned.step, outputs));
  return plan;
}

}  // namespace cuvee
