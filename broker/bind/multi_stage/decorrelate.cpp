#include "broker/bind/multi_stage/decorrelate.h"

#include <algorithm>

#include "broker/base/probe.h"
#include "broker/bind/multi_stage/stored_nulls.h"
#include "broker/bind/multi_stage/typing.h"
#include "broker/bind/rewrite.h"
#include "broker/compute/aggregates/aggregate.h"

namespace cuvee {
namespace {

using Kind = Relation::Kind;

bool depends_on(const Relation& relation, const ColumnNames& outer) {
  return std::ranges::any_of(outer_columns(relation),
                             [&](const std::string& name) { return outer.contains(name); });
}

/// Whether rows pass through it one by one, with all their columns.
bool passes_rows(const Relation& relation) {
  return relation.kind == Kind::filter || relation.kind == Kind::extend ||
         (relation.kind == Kind::order && !relation.cuts_rows());
}

bool only_filters_depend(Relation& relation, const ColumnNames& outer) {
  if (!passes_rows(relation)) {
    return !depends_on(relation, outer);
  }
  bool depends = false;
  if (relation.kind != Kind::filter) {
    for_each_expression(relation,
                        [&](Expression& own) { depends = depends || reads_any(own, outer); });
  }
  return !depends && only_filters_depend(relation.inputs[0], outer);
}

void add_to_conditions(const Expression& condition, JoinRule& rule) {
  rule.conditions.push_back(condition);
  for (std::vector<Expression>& doubt : rule.doubts) {
    doubt.push_back(condition);
  }
}

void lift_filters(Relation& top, const ColumnNames& outer, JoinRule& rule) {
  for (Relation* step = &top; passes_rows(*step); step = step->inputs.data()) {
    std::erase_if(step->conditions, [&](const Expression& condition) {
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
      Relation keys = outer_keys();
      Copies copies = keys.columns;
      relation = joined(std::move(relation), std::move(keys), {});
      return copies;
    }
    if (relation.kind == Kind::combine) {
      CUVEE_PROBE("plan.correlated_set_operation");
      return unnest_combination(relation);
    }
    CUVEE_ASSIGN(Copies copies, unnest(relation.inputs[0]));
    const Replacements replacements = replacements_for(copies);
    for_each_expression(relation, [&](Expression& own) { own = substitute(own, replacements); });
    if (relation.kind == Kind::join) {
      return unnest_join(relation, std::move(copies));
    }
    if (relation.kind == Kind::aggregate) {
      return unnest_aggregate(relation, std::move(copies));
    }
    if (relation.kind == Kind::order && relation.cuts_rows()) {
      CUVEE_PROBE("plan.correlated_limit");
      limit_as_window(relation, copies);
    } else if (relation.kind == Kind::window) {
      partition_by(copies, relation.window);
    }
    return copies;
  }

  static void match(const Copies& left, const Copies& right, JoinRule& rule) {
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

  static void partition_by(const Copies& copies, WindowRule& rule) {
    for (const Definition& copy : copies) {
      rule.partition_by.push_back(column(copy));
    }
  }

  Copies fresh_copies() {
    Copies copies;
    for (const Definition& original : outer_) {
      copies.push_back({names_.fresh("outer." + original.name), column(original), original.type});
    }
    return copies;
  }

  Relation outer_keys() {
    return {.kind = Kind::outer_keys,
            .columns = fresh_copies(),
            .table = {{}, {}, rows_},
            .anchor = anchor_};
  }

  [[nodiscard]] Replacements replacements_for(const Copies& copies) const {
    Replacements replacements;
    for (std::size_t index = 0; index < copies.size(); ++index) {
      replacements[outer_[index].name] = column(copies[index]);
    }
    return replacements;
  }

  QueryResult<Copies> unnest_combination(Relation& relation) {
    for (std::size_t index = 0; index < relation.inputs.size(); ++index) {
      CUVEE_ASSIGN(const Copies copies, unnest(relation.inputs[index]));
      for (const Definition& copy : copies) {
        relation.operands[index].push_back(column(copy));
      }
    }
    Copies copies = fresh_copies();
    relation.columns.insert(relation.columns.end(), copies.begin(), copies.end());
    return copies;
  }

  QueryResult<Copies> unnest_join(Relation& relation, Copies left) {
    const bool is_full = relation.join.kind == JoinKind::full;
    if (!is_full && !depends_on(relation.inputs[1], outer_names_)) {
      return left;
    }
    CUVEE_ASSIGN(const Copies right, unnest(relation.inputs[1]));
    match(left, right, relation.join);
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
    const bool has_keys = !relation.keys.empty();
    for (const Definition& copy : copies) {
      relation.keys.push_back({copy.name, column(copy), copy.type});
    }
    if (has_keys) {
      return copies;
    }
    Layout input;
    for (const auto& [name, type] : columns_of(relation.inputs[0])) {
      input.add(Expression::identifier(name), type);
    }
    std::vector<Definition> filled;
    for (Definition& call : relation.columns) {
      const QueryResult<Aggregate> aggregate =
          Aggregate::compile(call.expression, input, relational_semantics);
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
    Relation all = outer_keys();
    Copies every = all.columns;
    JoinRule rule{JoinKind::left};
    match(every, copies, rule);
    relation =
        extended(joined(std::move(all), std::move(relation), std::move(rule)), std::move(filled));
    return every;
  }

  void limit_as_window(Relation& relation, const Copies& copies) {
    const Definition number{names_.fresh("rownumber"), Expression::call("rownumber", {}),
                            Type::int64};
    const Expression past_offset = Expression::call(
        Op::minus, {column(number), Expression::literal(Value::int64(relation.offset))});
    const Expression is_kept = Expression::call(
        Op::between, {past_offset, Expression::literal(Value::int64(1)),
                      Expression::literal(Value::int64(relation.limit.value_or(INT64_MAX)))});
    Relation window = step_over(std::move(relation.inputs[0]), Kind::window);
    window.window = {{}, std::move(relation.order_by), {{number}}};
    partition_by(copies, window.window);
    relation = filtered(std::move(window), {is_kept});
  }

  std::vector<Definition> outer_;
  ColumnNames outer_names_;
  int anchor_;
  double rows_;
  ColumnNamer& names_;
};

std::size_t count_steps(const Relation& relation) {
  std::size_t steps = 1;
  for (const Relation& input : relation.inputs) {
    steps += count_steps(input);
  }
  return steps;
}

/// Unnesting adds steps at each level of nesting, so the binder's own bound is not enough.
constexpr std::size_t unnested_steps_max = 600;

}  // namespace

QueryResult<Relation> join_dependent(Relation left, Relation right, JoinRule rule,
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
  const int anchor = names.fresh_anchor();
  CUVEE_ASSIGN(const Unnester::Copies copies,
               Unnester(read, anchor, estimate_rows(left), names).unnest(right));
  if (count_steps(right) > unnested_steps_max) {
    return invalid_query("Correlated subqueries are nested too deeply");
  }
  Unnester::match(read, copies, rule);
  Relation join = joined(std::move(left), std::move(right), std::move(rule));
  join.anchor = anchor;
  return join;
}

}  // namespace cuvee
