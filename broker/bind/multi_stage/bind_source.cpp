#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/bind/multi_stage/decorrelate.h"
#include "broker/bind/multi_stage/term_binder.h"
#include "broker/bind/multi_stage/typing.h"
#include "broker/bind/predicates.h"
#include "broker/bind/resolver.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

using Shown = ScopeColumn::Shown;

QueryResult<BoundSource> bind_table(const ast::Source& source, Binding& binding) {
  BoundSource bound{{rel::Scan{}}, {}};
  rel::Scan& scan = *bound.relation.as<rel::Scan>();
  CUVEE_ASSIGN(scan.table, binding.find_table(source));
  const Schema& schema = *scan.table.schema;
  std::vector<const Field*> fields = addresses_of(schema.fields);
  std::ranges::sort(fields, [](const Field* left, const Field* right) {
    return compare_strings(left->name, right->name) < 0;
  });
  for (const Field& field : virtual_columns()) {
    fields.push_back(&field);
  }
  if (source.call && schema.find_ignoring_case(shard_number_column.name) == nullptr) {
    fields.push_back(&shard_number_column);
  }
  const std::string table = source.alias.value_or(source.table.substr(source.table.rfind('.') + 1));
  const auto define = [&](const Field& field, Expression expression, Type type) {
    if (expression.is_identifier()) {
      scan.source.add(expression, type);
    }
    scan.columns.push_back(
        {binding.names.fresh(table + "." + field.name), std::move(expression), type});
    return Term::of(scan.columns.back());
  };
  for (const Field* field : fields) {
    const Expression own = Expression::identifier(field->name);
    ScopeColumn column{table, field->name, define(*field, own, field->type),
                       find_virtual_column(field->name) == nullptr && field != &shard_number_column
                           ? Shown::always
                           : Shown::when_named};
    column.term.is_never_null = binding.null_handling && !schema.column_based_null_handling;
    if (is_array(field->type)) {
      column.elements =
          define(*field, Expression::call(array_to_mv, {own}), element_type(field->type));
    }
    bound.columns.push_back(std::move(column));
  }
  // A star also brings the columns of unsupported types. They are refused when a server is to be
  // asked for one, so that a star whose columns nobody reads, as in EXISTS, does no harm.
  for (const UnsupportedField& field : schema.unsupported) {
    const Term term = define({field.name}, Expression::identifier(field.name), Type::string);
    bound.columns.push_back(
        {.table = table, .name = field.name, .term = term, .refusal = field.refusal(source.table)});
  }
  return bound;
}

QueryStatus rename_columns(std::vector<ScopeColumn>& columns, std::span<const std::string> names,
                           ast::Position position) {
  const auto shown = std::ranges::count(columns, Shown::always, &ScopeColumn::shown);
  if (!names.empty() && shown != std::ssize(names)) {
    return invalid_at(fmt::format("{} names are given for {} columns", names.size(), shown),
                      position);
  }
  for (ScopeColumn& column : columns) {
    if (!names.empty() && column.shown == Shown::always) {
      column.name = names.front();
      names = names.subspan(1);
    }
  }
  return {};
}

QueryResult<BoundSource> bind_derived(const ast::Query& query, const std::string& table,
                                      Environment around) {
  CUVEE_ASSIGN(BoundRelation bound, bind_subquery(query, around));
  BoundSource source{std::move(bound.relation), {}};
  for (OutputColumn& output : bound.outputs) {
    source.columns.push_back({table, std::move(output.name), std::move(output.term)});
  }
  return source;
}

QueryResult<BoundSource> bind_named(const ast::Source& source, Environment around) {
  for (const auto* named = around.named; named != nullptr; named = named->earlier) {
    if (!source.call && equals_ignoring_case(named->query->name, source.table)) {
      CUVEE_ASSIGN(BoundSource bound, bind_derived(*named->query->query, source.table,
                                                   {around.binding, named->outer, named->earlier}));
      CUVEE_TRY(rename_columns(bound.columns, named->query->columns, source.position));
      return bound;
    }
  }
  CUVEE_TRY(around.binding->spend_step(source.position));
  return bind_table(source, *around.binding);
}

class JoinBinder {
 public:
  JoinBinder(const ast::Source& source, Environment around)
      : join_(*source.join), position_(source.position), around_(around) {}

  QueryResult<BoundSource> bind() {
    CUVEE_ASSIGN(left_, bind_source(join_.left, around_));
    const NameScope left_scope(left_.columns, around_.outer);
    CUVEE_ASSIGN(right_,
                 bind_source(join_.right,
                             {around_.binding, join_.right.is_lateral ? &left_scope : around_.outer,
                              around_.named}));
    CUVEE_TRY(check_table_names());
    CUVEE_ASSIGN(std::vector<ScopeColumn> columns, merge_shared_columns());
    columns.insert(columns.end(), left_.columns.begin(), left_.columns.end());
    const std::size_t first_of_right = columns.size();
    columns.insert(columns.end(), right_.columns.begin(), right_.columns.end());
    CUVEE_ASSIGN(Relation relation, make_join(NameScope(columns, around_.outer)));
    using enum ast::Join::Kind;
    for (std::size_t index = 0; index < columns.size(); ++index) {
      if (join_.kind == full || join_.kind == (index < first_of_right ? right : left)) {
        columns[index].term.is_never_null = false;
      }
    }
    return BoundSource{std::move(relation), std::move(columns)};
  }

 private:
  [[nodiscard]] QueryStatus check_table_names() const {
    ColumnNames tables;
    for (const ScopeColumn& column : left_.columns) {
      tables.insert(to_lower(column.table));
    }
    for (const ScopeColumn& column : right_.columns) {
      if (!column.table.empty() && tables.contains(to_lower(column.table))) {
        return invalid_at(fmt::format("Duplicate relation name '{}' in FROM clause", column.table),
                          position_);
      }
    }
    return {};
  }

  /// Hides that column of one side from all but qualified names. `scope` has the side's columns.
  QueryResult<Term> take_shared(BoundSource& side, const NameScope& scope,
                                const std::string& name) const {
    CUVEE_ASSIGN(const ScopeColumn* found, scope.find({.position = position_, .name = name}));
    Shown& shown = side.columns[found - scope.columns().data()].shown;
    if (std::exchange(shown, Shown::when_qualified) == Shown::when_qualified) {
      return invalid_at(fmt::format("The join matches by column '{}' twice", name), position_);
    }
    return found->term;
  }

  /// The columns by which a NATURAL JOIN matches.
  [[nodiscard]] std::vector<std::string> names_on_both_sides() const {
    ColumnNames right;
    for (const ScopeColumn& column : right_.columns) {
      if (column.shown == Shown::always) {
        right.insert(to_lower(column.name));
      }
    }
    std::vector<std::string> names;
    for (const ScopeColumn& column : left_.columns) {
      if (column.shown == Shown::always && right.contains(to_lower(column.name))) {
        names.push_back(column.name);
      }
    }
    return names;
  }

  /// Gives one column for each pair that USING or NATURAL matches.
  QueryResult<std::vector<ScopeColumn>> merge_shared_columns() {
    const NameScope left_scope(left_.columns);
    const NameScope right_scope(right_.columns);
    std::vector<ScopeColumn> columns;
    for (const std::string& name : join_.is_natural ? names_on_both_sides() : join_.using_columns) {
      CUVEE_ASSIGN(const Term left, take_shared(left_, left_scope, name));
      CUVEE_ASSIGN(const Term right, take_shared(right_, right_scope, name));
      CUVEE_TRY(check_same_family("USING", left, right));
      CUVEE_ASSIGN(Term equal, scalar_call(Op::equals, {left, right}));
      rule_.conditions.push_back(std::move(equal.expression));
      CUVEE_ASSIGN(Term merged, join_.kind == ast::Join::Kind::full
                                    ? scalar_call(Op::coalesce, {left, right})
                                    : (join_.kind == ast::Join::Kind::right ? right : left));
      merged_.push_back(
          {around_.binding->names.fresh(name), std::move(merged.expression), merged.type});
      columns.push_back({{}, name, Term::of(merged_.back())});
    }
    return columns;
  }

  QueryResult<Relation> make_join(const NameScope& scope) {
    TermBinder terms(around_, scope);
    Expression on = Expression::boolean(true);
    if (join_.on) {
      CUVEE_ASSIGN(on, terms.bind_condition(*join_.on, {"ON"}));
    }
    using enum ast::Join::Kind;
    const bool is_plain = join_.kind == inner && !join_.match_condition;
    if (!is_plain) {
      CUVEE_TRY(join_subqueries_to_sides(terms));
      add_conjuncts(std::exchange(on, Expression::boolean(true)), rule_.conditions);
    }
    CUVEE_TRY(join_.match_condition ? bind_match(terms, *join_.match_condition) : QueryStatus());
    if (join_.kind != inner) {
      rule_.kind = join_.kind == full ? JoinKind::full : JoinKind::left;
    }
    if (join_.right.is_lateral && (join_.kind > left || join_.match_condition)) {
      return not_supported("LATERAL in a RIGHT, FULL or ASOF JOIN", position_);
    }
    if (join_.kind == right) {
      std::swap(left_.relation, right_.relation);
    }
    CUVEE_ASSIGN(Relation relation,
                 join_dependent(std::move(left_.relation), std::move(right_.relation),
                                std::move(rule_), around_.binding->names));
    return terms.keep_rows(extended(std::move(relation), std::move(merged_)), std::move(on));
  }

  /// The condition of an outer join cannot be tested after it.
  QueryStatus join_subqueries_to_sides(TermBinder& terms) {
    while (!terms.subqueries.empty()) {
      PendingSubquery& subquery = terms.subqueries.front();
      ColumnNames read = outer_columns(subquery.relation);
      for_each_expression(subquery.rule, [&](Expression& part) { add_columns(part, read); });
      const auto reads = [&](const Relation& side) {
        return std::ranges::any_of(columns_of(side),
                                   [&](const auto& column) { return read.contains(column.first); });
      };
      if (reads(left_.relation) && reads(right_.relation)) {
        return not_supported("A subquery on both sides of an outer join, in its condition,",
                             position_);
      }
      Relation& side = reads(right_.relation) ? right_.relation : left_.relation;
      CUVEE_ASSIGN(side,
                   terms.join_subqueries(std::move(side), Expression::identifier(subquery.result)));
    }
    return {};
  }

  QueryStatus bind_match(TermBinder& terms, const ast::Node& written) {
    const ColumnTypes left = columns_of(left_.relation);
    const ColumnTypes right = columns_of(right_.relation);
    const auto spans = [&](const Expression& comparison, std::size_t left_side) {
      const Expression& first = comparison.operands[left_side];
      const Expression& second = comparison.operands[1 - left_side];
      return !first.is_literal() && !second.is_literal() && reads_only(first, left) &&
             reads_only(second, right);
    };
    CUVEE_ASSIGN(Expression match, terms.bind_condition(written, {"MATCH_CONDITION"}));
    if (!match.is_call(OpFamily::inequality) || (!spans(match, 0) && !spans(match, 1))) {
      return invalid_at(
          "ASOF JOIN MATCH_CONDITION must be a comparison between columns from the two inputs",
          written.position);
    }
    rule_.as_of = spans(match, 0) ? match : mirrored(match);
    for (const Expression& condition : rule_.conditions) {
      if (!condition.is_call(Op::equals) || (!spans(condition, 0) && !spans(condition, 1))) {
        return invalid_at("ASOF JOIN condition must be a conjunction of equality comparisons",
                          position_);
      }
    }
    return {};
  }

  const ast::Join& join_;
  ast::Position position_;
  Environment around_;
  BoundSource left_;
  BoundSource right_;
  rel::Join rule_;
  std::vector<Definition> merged_;  ///< The columns of USING.
};

QueryResult<BoundSource> bind_unaliased(const ast::Source& source, Environment around) {
  if (source.join) {
    return std::make_unique<JoinBinder>(source, around)->bind();
  }
  return source.query ? bind_derived(*source.query, {}, around) : bind_named(source, around);
}

}  // namespace

QueryResult<BoundSource> bind_source(const ast::Source& source, Environment around) {
  CUVEE_TRY(around.binding->descend(source.position));
  CUVEE_ASSIGN(BoundSource bound, bind_unaliased(source, around));
  around.binding->ascend();
  CUVEE_TRY(around.binding->terms.spend(bound.columns.size(), source.position));
  if (source.alias) {
    std::erase_if(bound.columns,
                  [](const ScopeColumn& column) { return column.shown == Shown::when_qualified; });
    for (ScopeColumn& column : bound.columns) {
      column.table = *source.alias;
    }
    CUVEE_TRY(rename_columns(bound.columns, source.column_aliases, source.position));
  }
  return bound;
}

}  // namespace cuvee
