#include "broker/bind/multi_stage/decorrelate.h"

#include <algorithm>

#include "broker/base/containers.h"
#include "broker/base/probe.h"
#include "broker/bind/cardinality.h"
#include "broker/bind/multi_stage/stored_nulls.h"
#include "broker/bind/multi_stage/typing.h"
#include "broker/compute/aggregates/aggregate.h"

namespace cuvee {
namespace {

bool depends_on(Relation& relation, const ColumnNames& outer) {
  return std::ranges::any_of(outer_columns(relation),
                             [&](const std::string& name) { return outer.contains(name); });
}

/// Whether rows pass through the top node one by one, with all their columns.
bool passes_rows(const Relation& relation) {
  const auto* order = relation.as<rel::Order>();
  return relation.is<rel::Filter>() || relation.is<rel::Extend>() || (order && !order->cuts_rows());
}

bool only_filters_depend(Relation& relation, const ColumnNames& outer) {
  if (!passes_rows(relation)) {
    return !depends_on(relation, outer);
  }
  bool depends = false;
  if (!relation.is<rel::Filter>()) {
    for_each_expression(relation,
                        [&](Expression& own) { depends = depends || reads_any(own, outer); });
  }
  return !depends && only_filters_depend(relation.inputs[0], outer);
}

void add_to_conditions(const Expression& condition, rel::Join& rule) {
  rule.conditions.push_back(condition);
  for (std::vector<Expression>& conditions : rule.null_aware) {
    conditions.push_back(condition);
  }
}

void lift_filters(Relation& top, const ColumnNames& outer, rel::Join& rule) {
  for (Relation* step = &top; passes_rows(*step); step = step->inputs.data()) {
    if (!step->is<rel::Filter>()) {
      continue;
    }
    std::erase_if(step->as<rel::Filter>()->conditions, [&](const Expression& condition) {
      const bool depends = reads_any(condition, outer);
      if (depends) {
        add_to_conditions(condition, rule);
      }
      return depends;
    });
  }
}

/// Makes a relation that reads outer columns give its rows for all their values at once.
class Unnester {
 public:
  /// Columns that hold the outer values, in the order of `outer`.
  using Copies = std::vector<Definition>;

  Unnester(std::vector<Definition> outer, int anchor, double rows, ColumnNamer& names)
      : outer_(std::move(outer)), anchor_(anchor), rows_(rows), names_(names) {
    for (const Definition& column : outer_) {
      outer_names_.insert(column.name);
    }
  }

  QueryResult<Copies> unnest(Relation& relation) {
    if (!depends_on(relation, outer_names_)) {
      Copies copies = fresh_copies();
      relation = joined(std::move(relation), outer_keys(copies), {});
      return copies;
    }
    if (relation.is<rel::SetOperation>()) {
      CUVEE_PROBE("plan.correlated_set_operation");
      return unnest_set_operation(relation);
    }
    CUVEE_ASSIGN(Copies copies, unnest(relation.inputs[0]));
    const Replacements replacements = replacements_for(copies);
    for_each_expression(relation, [&](Expression& own) { own = substitute(own, replacements); });
    if (relation.is<rel::Join>()) {
      return unnest_join(relation, std::move(copies));
    }
    if (relation.is<rel::Aggregate>()) {
      return unnest_aggregate(relation, std::move(copies));
    }
    if (const auto* order = relation.as<rel::Order>(); order && order->cuts_rows()) {
      CUVEE_PROBE("plan.correlated_limit");
      limit_as_window(relation, copies);
    } else if (auto* window = relation.as<rel::Window>()) {
      partition_by(copies, *window);
    }
    return copies;
  }

  static void match(const Copies& left, const Copies& right, rel::Join& rule) {
    for (std::size_t index = 0; index < left.size(); ++index) {
      add_to_conditions(
          Expression::call(Op::is_not_distinct_from, {column(left[index]), column(right[index])}),
          rule);
    }
  }

 private:
  static Expression column(const Definition& definition) {
    return Expression::identifier(definition.name);
  }

  static void partition_by(const Copies& copies, rel::Window& rule) {
    for (const Definition& copy : copies) {
      rule.partition_by.push_back(column(copy));
    }
  }

  Copies fresh_copies() {
    return transformed(outer_, [this](const Definition& original) {
      return Definition{names_.fresh("outer." + original.name), column(original), original.type};
    });
  }

  [[nodiscard]] Relation outer_keys(Copies copies) const {
    return {rel::OuterKeys{std::move(copies), anchor_, rows_}};
  }

  [[nodiscard]] Replacements replacements_for(const Copies& copies) const {
    Replacements replacements;
    for (std::size_t index = 0; index < copies.size(); ++index) {
      replacements[outer_[index].name] = column(copies[index]);
    }
    return replacements;
  }

  QueryResult<Copies> unnest_set_operation(Relation& relation) {
    rel::SetOperation& operation = *relation.as<rel::SetOperation>();
    for (std::size_t index = 0; index < relation.inputs.size(); ++index) {
      CUVEE_ASSIGN(const Copies copies, unnest(relation.inputs[index]));
      for (const Definition& copy : copies) {
        operation.operands[index].push_back(column(copy));
      }
    }
    Copies copies = fresh_copies();
    operation.columns.insert(operation.columns.end(), copies.begin(), copies.end());
    return copies;
  }

  QueryResult<Copies> unnest_join(Relation& relation, Copies left) {
    rel::Join& join = *relation.as<rel::Join>();
    const bool is_full = join.kind == JoinKind::full;
    if (!is_full && !depends_on(relation.inputs[1], outer_names_)) {
      return left;
    }
    CUVEE_ASSIGN(const Copies right, unnest(relation.inputs[1]));
    match(left, right, join);
    if (!is_full) {
      return left;
    }
    CUVEE_PROBE("plan.correlated_full_join");
    Copies merged = fresh_copies();
    for (std::size_t index = 0; index < merged.size(); ++index) {
      CUVEE_ASSIGN(Term either,
                   scalar_call(Op::coalesce, {Term::of(left[index]), Term::of(right[index])}));
      merged[index].expression = std::move(either.expression);
    }
    relation = extended(std::move(relation), merged);
    return merged;
  }

  /// Without GROUP BY there is a row even for the outer values that have no input.
  QueryResult<Copies> unnest_aggregate(Relation& relation, Copies copies) {
    rel::Aggregate& groups = *relation.as<rel::Aggregate>();
    const bool has_keys = !groups.keys.empty();
    for (const Definition& copy : copies) {
      groups.keys.push_back({copy.name, column(copy), copy.type});
    }
    if (has_keys) {
      return copies;
    }
    Layout input;
    for (const auto& [name, type] : columns_of(relation.inputs[0])) {
      input.add(Expression::identifier(name), type);
    }
    std::vector<Definition> filled;
    for (Definition& call : groups.calls) {
      const QueryResult<Aggregate> aggregate = Aggregate::compile(
          without_stored_null_marks(call.expression), input, relational_semantics);
      if (!aggregate) {
        return invalid_query("An aggregate of columns from two enclosing queries is not supported");
      }
      const auto accumulator = aggregate->start();
      accumulator->grow(1);
      const Value of_nothing = accumulator->finals().value(0);
      if (!of_nothing.is_null()) {
        std::string name = std::exchange(call.name, names_.fresh(call.name));
        CUVEE_ASSIGN(Term either,
                     scalar_call(Op::coalesce, {Term::of(call), Term::of(of_nothing)}));
        filled.push_back({std::move(name), std::move(either.expression), call.type});
      }
    }
    Copies every = fresh_copies();
    rel::Join rule{JoinKind::left};
    match(every, copies, rule);
    relation = extended(joined(outer_keys(every), std::move(relation), std::move(rule)),
                        std::move(filled));
    return every;
  }

  void limit_as_window(Relation& relation, const Copies& copies) {
    rel::Order& order = *relation.as<rel::Order>();
    const Definition number{names_.fresh("rownumber"), Expression::call("rownumber", {}),
                            Type::int64};
    const Expression past_offset = Expression::call(
        Op::minus, {column(number), Expression::literal(Value::int64(order.offset))});
    const Expression is_kept = Expression::call(
        Op::between, {past_offset, Expression::literal(Value::int64(1)),
                      Expression::literal(Value::int64(order.limit.value_or(INT64_MAX)))});
    rel::Window window{{}, std::move(order.keys), {{number}}};
    partition_by(copies, window);
    relation = filtered(node_over(std::move(relation.inputs[0]), std::move(window)), {is_kept});
  }

  std::vector<Definition> outer_;
  ColumnNames outer_names_;
  int anchor_;
  double rows_;
  ColumnNamer& names_;
};

/// Unnesting adds nodes at each level of nesting, so the binder's own bound is not enough.
constexpr std::size_t unnested_steps_max = 600;

}  // namespace

QueryResult<Relation> join_dependent(Relation left, Relation right, rel::Join rule,
                                     ColumnNamer& names) {
  hoist_outer_null_tests(left, right, names);
  ColumnNames outer = outer_columns(right);
  std::vector<Definition> read;
  if (!outer.empty()) {
    const ColumnTypes available = columns_of(left);
    std::erase_if(outer, [&](const std::string& name) { return !available.contains(name); });
    for (const std::string& name : outer) {
      read.push_back({name, {}, available.at(name)});
    }
  }
  if (outer.empty() || only_filters_depend(right, outer)) {
    lift_filters(right, outer, rule);
    return joined(std::move(left), std::move(right), std::move(rule));
  }
  rule.anchor = names.fresh_anchor();
  CUVEE_ASSIGN(const Unnester::Copies copies,
               Unnester(read, rule.anchor, cardinality_of(left).rows, names).unnest(right));
  if (nodes_of(right).size() > unnested_steps_max) {
    return invalid_query("Correlated subqueries are nested too deeply");
  }
  Unnester::match(read, copies, rule);
  return joined(std::move(left), std::move(right), std::move(rule));
}

}  // namespace cuvee
