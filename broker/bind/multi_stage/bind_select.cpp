#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/bind/multi_stage/term_binder.h"
#include "broker/sql/errors.h"
#include "broker/sql/parser.h"

namespace cuvee {
namespace {

/// Writes each key's column in place of its expression, which is at the same place in `grouped`.
void refer_to_keys(Expression& expression, const ExpressionList& grouped,
                   std::span<const Definition> keys) {
  if (expression.is_literal()) {
    return;
  }
  if (const std::optional<std::size_t> key = grouped.find(expression)) {
    expression = Expression::identifier(keys[*key].name);
    return;
  }
  for (Expression& operand : expression.operands) {
    refer_to_keys(operand, grouped, keys);
  }
}

class SelectBinder {
 public:
  SelectBinder(const ast::Query& query, Environment around, BoundSource source)
      : query_(query),
        body_(query.body),
        binding_(*around.binding),
        scope_(std::move(source.columns), around.outer),
        terms_(around, scope_, body_.windows),
        relation_(std::move(source.relation)) {
    terms_.reads_one_table = relation_.is<rel::Scan>();
  }

  QueryResult<BoundRelation> bind() {
    if (body_.where) {
      CUVEE_ASSIGN(Expression condition, terms_.bind_condition(*body_.where, {"WHERE"}));
      CUVEE_ASSIGN(relation_, terms_.keep_rows(std::move(relation_), std::move(condition)));
    }
    CUVEE_TRY(bind_select_list());
    CUVEE_TRY(bind_clauses());
    if (!body_.group_by.empty() || body_.having || !terms_.aggregates.empty()) {
      CUVEE_TRY(aggregate());
    }
    CUVEE_TRY(keep_if(having_));
    CUVEE_TRY(add_windows());
    CUVEE_TRY(keep_if(qualify_));
    for (const OutputColumn& output : outputs_) {
      CUVEE_TRY(provide(output.term.expression));
    }
    CUVEE_TRY(body_.distinct ? drop_duplicates() : QueryStatus());
    for (const SortKey& key : order_by_) {
      CUVEE_TRY(provide(key.expression));
    }
    relation_ = ordered(std::move(relation_), std::move(order_by_), query_);
    define_outputs();
    return BoundRelation{std::move(relation_), std::move(outputs_)};
  }

 private:
  QueryStatus bind_select_list() {
    for (const auto& [node, alias] : body_.items) {
      if (node.kind == ast::Node::Kind::star) {
        CUVEE_TRY(expand_star(node));
        continue;
      }
      CUVEE_ASSIGN(Term term, terms_.bind(node, {"SELECT", true, true}));
      const bool is_column = node.kind == ast::Node::Kind::column;
      outputs_.push_back(
          {alias.value_or(is_column ? node.name : fmt::format("EXPR${}", outputs_.size())),
           std::move(term)});
      names_taken_.try_emplace(outputs_.back().name);
      if (alias) {
        add_output_name(outputs_.back(), aliases_);
      }
    }
    return {};
  }

  /// A repeated name gets a number, as in Pinot.
  QueryStatus expand_star(const ast::Node& star) {
    CUVEE_ASSIGN(const std::vector<const ScopeColumn*> columns, scope_.expand(star));
    if (outputs_.size() + columns.size() > 10 * sql_list_items_max) {
      return invalid_at("The result has too many columns", star.position);
    }
    CUVEE_TRY(binding_.terms.spend(columns.size(), star.position));
    for (const ScopeColumn* column : columns) {
      std::string name = column->name;
      while (!names_taken_.try_emplace(name).second) {
        name = column->name + std::to_string(names_taken_[column->name]++);
      }
      outputs_.push_back({std::move(name), column->term});
    }
    return {};
  }

  QueryStatus bind_clauses() {
    for (const ast::Node& node : body_.group_by) {
      CUVEE_ASSIGN(const OutputColumn* numbered, find_ordinal(node, outputs_, binding_));
      CUVEE_ASSIGN(keys_.emplace_back(), numbered != nullptr ? numbered->term : bind_key(node));
    }
    if (body_.having) {
      CUVEE_ASSIGN(having_,
                   terms_.bind_condition(*body_.having, {"HAVING", true, false, &aliases_}));
    }
    if (body_.qualify) {
      CUVEE_ASSIGN(qualify_,
                   terms_.bind_condition(*body_.qualify, {"QUALIFY", true, true, &aliases_}));
    }
    OutputNames names;
    for (const OutputColumn& output : outputs_) {
      add_output_name(output, names);
    }
    CUVEE_ASSIGN(order_by_,
                 terms_.bind_order(query_.order_by, {"ORDER BY", true, true, &names}, outputs_));
    return {};
  }

  /// An alias shadows a column only where it is the whole key, so `a + 1 AS a` may be grouped by
  /// either `a` or `a + 1`.
  QueryResult<Term> bind_key(const ast::Node& node) {
    if (node.kind != ast::Node::Kind::column) {
      QueryResult<Term> plain = terms_.bind(node, {"GROUP BY"});
      if (plain || plain.error().code != ErrorCode::unknown_column) {
        return plain;
      }
    }
    return terms_.bind(node, {.name = "GROUP BY", .aliases = &aliases_});
  }

  /// Makes the subqueries of `expression` columns of the relation.
  QueryStatus provide(const Expression& expression) {
    CUVEE_ASSIGN(relation_, terms_.join_subqueries(std::move(relation_), expression));
    return {};
  }

  QueryStatus keep_if(std::optional<Expression>& condition) {
    if (condition) {
      CUVEE_TRY(provide(*condition));
      std::vector<Expression> conjuncts;
      add_conjuncts(*std::exchange(condition, std::nullopt), conjuncts);
      relation_ = filtered(std::move(relation_), std::move(conjuncts));
    }
    return {};
  }

  /// Visits the expressions that are not yet part of the relation.
  void for_each_later(const ExpressionVisitor& visit) {
    for (OutputColumn& output : outputs_) {
      visit(output.term.expression);
      if (output.term.unrounded) {
        visit(*output.term.unrounded);
      }
    }
    for (std::optional<Expression>* condition : {&having_, &qualify_}) {
      if (*condition) {
        visit(**condition);
      }
    }
    std::ranges::for_each(order_by_, visit, &SortKey::expression);
    for (rel::Window& window : terms_.windows) {
      for_each_expression(window, visit);
    }
    for (PendingSubquery& subquery : terms_.subqueries) {
      for_each_expression(subquery.rule, visit);
    }
  }

  QueryStatus aggregate() {
    ColumnNames computed_later;
    for (const Definition& call : terms_.aggregates) {
      computed_later.insert(call.name);
      CUVEE_TRY(provide(call.expression));
    }
    for (const rel::Window& window : terms_.windows) {
      for (const WindowCall& call : window.calls) {
        computed_later.insert(call.column.name);
      }
    }
    for (const Term& key : keys_) {
      if (reads_any(key.expression, computed_later)) {
        return invalid_at("Aggregate expression is illegal in GROUP BY clause", query_.position);
      }
      CUVEE_TRY(provide(key.expression));
    }
    const ColumnTypes input = columns_of(relation_);
    for (const Definition& call : terms_.aggregates) {
      ColumnNames read;
      add_columns(call.expression, read);
      if (!read.empty() &&
          std::ranges::none_of(read, [&](auto& name) { return input.contains(name); })) {
        return not_supported("An aggregate of an outer query's columns alone", query_.position);
      }
    }
    if (keys_.empty() && terms_.aggregates.empty()) {
      terms_.aggregates.push_back(
          {binding_.names.fresh("count"), Expression::count_rows(), Type::int64});
    }
    return group_by(keys_, std::move(terms_.aggregates), "is not being grouped");
  }

  QueryStatus drop_duplicates() {
    return group_by(transformed(outputs_, &OutputColumn::term), {}, "is not in the select clause");
  }

  /// `complaint` is about a column that is used later and yet is no key.
  QueryStatus group_by(std::span<const Term> keys, std::vector<Definition> calls,
                       std::string_view complaint) {
    ColumnTypes lost = columns_of(relation_);
    relation_ = node_over(std::move(relation_), rel::Aggregate{.calls = std::move(calls)});
    std::vector<Definition>& defined = relation_.as<rel::Aggregate>()->keys;
    ExpressionList grouped;
    const auto add_key = [&](const Expression& key, Type type) {
      if (grouped.add_once(key) == defined.size()) {
        const bool is_own = key.is_identifier() && lost.erase(key.name) > 0;
        defined.push_back({is_own ? key.name : binding_.names.fresh("key"), key, type});
      }
    };
    for (const Term& key : keys) {
      add_key(key.expression, key.type);
      if (key.unrounded) {
        add_key(*key.unrounded, Type::decimal);
      }
    }
    ColumnNames used;
    for_each_later([&](Expression& expression) {
      refer_to_keys(expression, grouped, defined);
      add_columns(expression, used);
    });
    for (PendingSubquery& subquery : terms_.subqueries) {
      used.merge(outer_columns(subquery.relation));
    }
    for (const std::string& name : used) {
      if (lost.contains(name)) {
        return invalid_query(
            fmt::format("Expression '{}' {}", scope_.written_name(name), complaint));
      }
    }
    return {};
  }

  QueryStatus add_windows() {
    for (rel::Window& window : std::exchange(terms_.windows, {})) {
      Expression all = Expression::call(Op::row, {});
      for_each_expression(window, [&](Expression& part) { all.operands.push_back(part); });
      CUVEE_TRY(provide(all));
      relation_ = node_over(std::move(relation_), std::move(window));
    }
    return {};
  }

  void define_outputs() {
    const ColumnTypes own = columns_of(relation_);
    std::vector<Definition> computed;
    const auto define = [&](const std::string& name, Expression& value, Type type) {
      const bool is_new = !value.is_identifier() || !own.contains(value.name);
      if (is_new) {
        computed.push_back({binding_.names.fresh(name), std::move(value), type});
        value = Expression::identifier(computed.back().name);
      }
      return is_new;
    };
    for (auto& [name, term] : outputs_) {
      if (define(name, term.expression, term.type)) {
        term.is_never_null = false;
      }
      if (term.unrounded) {
        define(name, *term.unrounded, Type::decimal);
      }
    }
    relation_ = extended(std::move(relation_), std::move(computed));
  }

  const ast::Query& query_;
  const ast::Select& body_;
  Binding& binding_;
  NameScope scope_;
  TermBinder terms_;
  Relation relation_;
  std::vector<OutputColumn> outputs_;
  /// The outputs' names, each with the number that its next repeat may get.
  std::map<std::string, int> names_taken_;
  OutputNames aliases_;
  std::vector<Term> keys_;
  std::optional<Expression> having_;
  std::optional<Expression> qualify_;
  std::vector<SortKey> order_by_;
};

}  // namespace

QueryResult<BoundRelation> bind_select(const ast::Query& query, Environment around) {
  BoundSource source;
  if (query.body.from) {
    CUVEE_ASSIGN(source, bind_source(*query.body.from, around));
  } else {
    source.relation = {
        rel::Values{{{around.binding->names.fresh("row"), {}, Type::int32}}, one_row_batch()}};
  }
  return std::make_unique<SelectBinder>(query, around, std::move(source))->bind();
}

}  // namespace cuvee
