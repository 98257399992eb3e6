#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "broker/base/containers.h"
#include "broker/bind/multi_stage/binding.h"
#include "broker/bind/multi_stage/stored_nulls.h"
#include "broker/bind/multi_stage/term_binder.h"
#include "broker/bind/multi_stage/typing.h"
#include "broker/bind/time_text.h"
#include "broker/sql/errors.h"
#include "broker/sql/parser.h"

namespace cuvee {
namespace {

constexpr std::size_t plan_steps_max = 256;

std::string_view operation_name(ast::Query::Kind kind) {
  if (kind == ast::Query::Kind::set_union) {
    return "UNION";
  }
  return kind == ast::Query::Kind::set_intersect ? "INTERSECT" : "EXCEPT";
}

/// Gives each column of `rows` one type, and makes it one of `columns` and of `outputs`. The exact
/// numbers of a column that is rounded become a further one, at the end of `rows` and `columns`.
QueryStatus define_shared_columns(std::vector<std::vector<Term>>& rows, std::string_view construct,
                                  std::vector<Definition>& columns, std::span<OutputColumn> outputs,
                                  ColumnNamer& names) {
  for (const std::vector<Term>& row : rows) {
    if (row.size() != outputs.size()) {
      return invalid_query(fmt::format("Column count mismatch in {}", construct));
    }
  }
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const auto cells = transformed(rows, [index](std::vector<Term>& row) { return &row[index]; });
    CUVEE_TRY(unify(cells, construct));
    columns.push_back({names.fresh(outputs[index].name), {}, cells[0]->type});
    outputs[index].term = Term::of(columns.back());
    outputs[index].term.is_decimal = cells[0]->is_decimal;
  }
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    if (std::ranges::none_of(rows,
                             [&](const auto& row) { return row[index].unrounded.has_value(); })) {
      continue;
    }
    for (std::vector<Term>& row : rows) {
      CUVEE_ASSIGN(row.emplace_back(), exact_form(row[index]));
    }
    columns.push_back({names.fresh(outputs[index].name), {}, Type::decimal});
    outputs[index].term.unrounded = Term::of(columns.back()).expression;
  }
  return {};
}

QueryResult<BoundRelation> bind_values(const ast::Query& query, Environment around) {
  const NameScope scope({}, around.outer);
  TermBinder terms(around, scope);
  std::vector<std::vector<Term>> rows;
  for (const std::vector<ast::Node>& written : query.rows) {
    CUVEE_ASSIGN(rows.emplace_back(), terms.bind_all(written, {"VALUES"}));
    if (!layout_of_terms(rows.back()).columns.empty()) {
      return not_supported("A column or a subquery in VALUES", written[0].position);
    }
  }
  if (rows[0].empty()) {
    return invalid_at("A row of VALUES is empty", query.position);
  }
  BoundRelation bound;
  rel::Values& values = *bound.relation.as<rel::Values>();
  for (std::size_t index = 0; index < rows[0].size(); ++index) {
    bound.outputs.push_back({fmt::format("EXPR${}", index), {}});
  }
  CUVEE_TRY(
      define_shared_columns(rows, "VALUES", values.columns, bound.outputs, around.binding->names));
  for (std::size_t index = 0; index < values.columns.size(); ++index) {
    Column column(values.columns[index].type);
    for (const std::vector<Term>& row : rows) {
      column.append(row[index].expression.value);
    }
    values.rows.add(values.columns[index].name, std::move(column));
  }
  return bound;
}

/// Groups a set operation by all of its columns.
Relation without_duplicates(Relation input) {
  rel::Aggregate distinct;
  for_each_definition(input, [&](const Definition& column) {
    distinct.keys.push_back({column.name, Expression::identifier(column.name), column.type});
  });
  return node_over(std::move(input), std::move(distinct));
}

QueryResult<BoundRelation> bind_set_operation(const ast::Query& query, Environment around) {
  if (query.operands.size() == 1) {
    return bind_subquery(query.operands[0], around);
  }
  const bool unites = query.kind == ast::Query::Kind::set_union;
  BoundRelation bound{{rel::SetOperation{query.kind, unites || query.keeps_duplicates}}, {}};
  rel::SetOperation& operation = *bound.relation.as<rel::SetOperation>();
  std::vector<std::vector<Term>> operands;
  for (const ast::Query& written : query.operands) {
    CUVEE_ASSIGN(BoundRelation operand, bind_subquery(written, around));
    operands.push_back(transformed(operand.outputs, &OutputColumn::term));
    if (bound.outputs.empty()) {
      bound.outputs = std::move(operand.outputs);
    }
    bound.relation.inputs.push_back(std::move(operand.relation));
  }
  CUVEE_TRY(define_shared_columns(operands, operation_name(query.kind), operation.columns,
                                  bound.outputs, around.binding->names));
  for (std::vector<Term>& terms : operands) {
    operation.operands.push_back(expressions_of(std::move(terms)));
  }
  if (unites && !query.keeps_duplicates) {
    bound.relation = without_duplicates(std::move(bound.relation));
  }
  return bound;
}

/// Orders a query that is no plain SELECT, whose ORDER BY sees only its outputs.
QueryResult<BoundRelation> order_outputs(BoundRelation bound, const ast::Query& query,
                                         Environment around) {
  const auto in_scope = [](const OutputColumn& output) {
    return ScopeColumn{{}, output.name, output.term};
  };
  const NameScope scope(transformed(bound.outputs, in_scope), around.outer);
  TermBinder terms(around, scope);
  CUVEE_ASSIGN(std::vector<SortKey> keys,
               terms.bind_order(query.order_by, {"ORDER BY"}, bound.outputs));
  for (const SortKey& key : keys) {
    CUVEE_ASSIGN(bound.relation, terms.join_subqueries(std::move(bound.relation), key.expression));
  }
  bound.relation = ordered(std::move(bound.relation), std::move(keys), query);
  return bound;
}

/// Applies make_zone_independent to every expression of a whole query.
QueryStatus name_zone_in(Relation& query, DefaultZone zone) {
  const std::vector<Relation*> nodes = nodes_of(query);
  // Names are unique in the whole query, so one layout serves every node.
  Layout layout;
  for (const Relation* node : nodes) {
    for_each_definition(*node, [&](const Definition& column) {
      layout.add(Expression::identifier(column.name), column.type);
    });
  }
  Semantics semantics = relational_semantics;
  semantics.zone = zone;
  QueryStatus status;
  for (Relation* node : nodes) {
    for_each_expression(*node, [&](Expression& expression) {
      status = status ? make_zone_independent(expression, layout, semantics) : status;
    });
  }
  return status;
}

}  // namespace

QueryStatus Binding::spend_step(ast::Position position) {
  if (++steps_ > plan_steps_max) {
    return invalid_at(fmt::format("The query passes the limit of {} tables, subqueries and windows",
                                  plan_steps_max),
                      position);
  }
  return {};
}

QueryStatus Binding::descend(ast::Position position) {
  if (++depth_ > 2 * sql_depth_max) {
    return nested_too_deep(position);
  }
  return {};
}

QueryResult<BoundRelation> bind_subquery(const ast::Query& query, Environment around) {
  CUVEE_TRY(around.binding->spend_step(query.position));
  std::deque<Environment::Named> named;
  for (const ast::NamedQuery& entry : query.with) {
    named.push_back({&entry, around.named, around.outer});
    around.named = &named.back();
  }
  if (query.kind == ast::Query::Kind::select) {
    return bind_select(query, around);
  }
  CUVEE_ASSIGN(BoundRelation bound, query.kind == ast::Query::Kind::values
                                        ? bind_values(query, around)
                                        : bind_set_operation(query, around));
  return order_outputs(std::move(bound), query, around);
}

QueryResult<const OutputColumn*> find_ordinal(const ast::Node& node,
                                              std::span<const OutputColumn> outputs,
                                              Binding& binding) {
  if (!is_whole_type(node.value.type())) {
    return nullptr;
  }
  const std::int64_t ordinal = node.value.as_integer();
  if (ordinal < 1 || ordinal > std::ssize(outputs)) {
    return invalid_at("Ordinal out of range", node.position);
  }
  const OutputColumn& output = outputs[ordinal - 1];
  CUVEE_TRY(binding.terms.spend(count_terms(output.term.expression), node.position));
  return &output;
}

Relation ordered(Relation input, std::vector<SortKey> keys, const ast::Query& query) {
  if (keys.empty() && !query.limit && query.offset == 0) {
    return input;
  }
  return node_over(std::move(input), rel::Order{std::move(keys), query.limit, query.offset});
}

QueryResult<LogicalPlan> bind_multi_stage(const ast::Query& query, const TableFinder& find_table,
                                          bool null_handling, DefaultZone zone) {
  Binding binding(find_table, null_handling, zone);
  CUVEE_ASSIGN(BoundRelation bound, bind_subquery(query, {&binding}));
  std::vector<Definition> texts;
  std::vector<Definition> outputs;
  for (auto& [name, term] : bound.outputs) {
    if (term.type == Type::json) {
      CUVEE_ASSIGN(Term text, cast_term(std::move(term), Type::string));
      texts.push_back({binding.names.fresh(name), std::move(text.expression), text.type});
      term = Term::of(texts.back());
    }
    outputs.push_back({std::move(name), std::move(term.expression), term.type});
  }
  bound.relation = extended(std::move(bound.relation), std::move(texts));
  if (!null_handling) {
    resolve_stored_nulls(bound.relation, binding.names);
  }
  CUVEE_TRY(name_zone_in(bound.relation, zone));
  return LogicalPlan{std::move(bound.relation), std::move(outputs)};
}

}  // namespace cuvee
