#include "broker/plan/table_view.h"

#include <algorithm>
#include <utility>

#include "broker/compute/aggregate.h"
#include "broker/compute/filter.h"
#include "broker/sql/predicates.h"

namespace cuvee {
namespace {

Expression without_array_to_mv(Expression expression) {
  if (expression.is_call(array_to_mv)) {
    return std::move(expression.operands[0]);
  }
  for (Expression& operand : expression.operands) {
    operand = without_array_to_mv(std::move(operand));
  }
  return expression;
}

bool has_array_to_mv(const Expression& expression) {
  return expression.is_call(array_to_mv) ||
         std::ranges::any_of(expression.operands, has_array_to_mv);
}

/// Whether a server, which reads it as a value of that type, compares as the broker does.
bool is_comparable_literal(const Expression& operand, Type type) {
  if (!operand.is_literal() || operand.value.is_null()) {
    return false;
  }
  const Type own = operand.value.type();
  return own == type || (is_numeric(own) && is_numeric(type)) ||
         (own == Type::string && type == Type::json) ||
         (type == Type::timestamp && (own == Type::int32 || own == Type::int64));
}

}  // namespace

std::optional<TableView> TableView::of(const Relation& relation, bool null_handling) {
  if (relation.kind == Relation::Kind::table) {
    TableView view;
    view.table_ = &relation;
    view.on_server_ = {.null_handling = null_handling};
    view.definitions_ = definitions_of(relation.columns);
    for (const Definition& column : relation.columns) {
      view.typed_.add(column.expression, column.type);
      if (column.expression.is_identifier()) {
        view.source_.add(column.expression, column.type);
      }
    }
    return view;
  }
  if (relation.kind != Relation::Kind::filter && relation.kind != Relation::Kind::extend) {
    return std::nullopt;
  }
  std::optional<TableView> view = of(relation.inputs[0], null_handling);
  if (!view) {
    return std::nullopt;
  }
  for (const Definition& column : relation.columns) {
    if (std::optional<Expression> own = view->in_own_columns(column.expression)) {
      view->definitions_[column.name] = *std::move(own);
    }
  }
  for (const Expression& condition : relation.conditions) {
    if (std::optional<Expression> said = view->say_condition(condition)) {
      view->sent_.push_back(*std::move(said));
    } else {
      view->unsent_.push_back(condition);
    }
  }
  return view;
}

std::optional<Expression> TableView::in_own_columns(const Expression& expression) const {
  ColumnNames read;
  add_columns(expression, read);
  if (!std::ranges::all_of(read,
                           [&](const std::string& name) { return definitions_.contains(name); })) {
    return std::nullopt;
  }
  return substitute_if_small(expression, definitions_);
}

// Both run one library, so they agree wherever they give every part the same type. The wire has no
// typed nulls, timestamps or arrays.
std::optional<Type> TableView::agreed_type(const Expression& value) const {
  if (value.is_literal()) {
    const Type type = value.value.type();
    const bool travels =
        !value.value.is_null() && type != Type::timestamp && type != Type::json && !is_array(type);
    return travels ? std::optional(type) : std::nullopt;
  }
  if (const std::optional<std::size_t> column = typed_.find(value)) {
    return typed_.types[*column];
  }
  if (!std::ranges::all_of(value.operands, [&](const Expression& operand) {
        return agreed_type(operand).has_value();
      })) {
    return std::nullopt;
  }
  const QueryResult<Evaluator> theirs = Evaluator::compile(value, typed_, on_server_);
  const QueryResult<Evaluator> ours = Evaluator::compile(value, typed_, relational_semantics);
  return theirs && ours && theirs->type() == ours->type() ? std::optional(ours->type())
                                                          : std::nullopt;
}

bool TableView::agrees_on(const Expression& condition) const {
  if (condition.is_literal()) {
    return true;
  }
  if (condition.is_call("AND") || condition.is_call("OR") || condition.is_call("NOT")) {
    return std::ranges::all_of(condition.operands,
                               [&](const Expression& part) { return agrees_on(part); });
  }
  if (!is_comparison(condition)) {
    return agreed_type(condition).has_value();
  }
  const std::size_t subject =
      condition.operands.size() == 2 && condition.operands[0].is_literal() ? 1 : 0;
  const std::optional<Type> type = agreed_type(condition.operands[subject]);
  for (std::size_t index = 0; type && index < condition.operands.size(); ++index) {
    const Expression& other = condition.operands[index];
    if (index != subject &&
        (other.is_literal() ? !is_comparable_literal(other, *type) : agreed_type(other) != type)) {
      return false;
    }
  }
  return type.has_value();
}

std::optional<Expression> TableView::say_value(const Expression& value) const {
  std::optional<Expression> own = in_own_columns(value);
  return own && !has_array_to_mv(*own) && agreed_type(*own) ? own : std::nullopt;
}

std::optional<Expression> TableView::say_key(const Expression& key) const {
  const std::optional<Expression> own = in_own_columns(key);
  return own && own->is_call(array_to_mv) ? own->operands[0] : say_value(key);
}

std::optional<Expression> TableView::say_condition(const Expression& condition) const {
  std::optional<Expression> own = in_own_columns(condition);
  if (!own || !agrees_on(*own)) {
    return std::nullopt;
  }
  QueryResult<Expression> filter =
      to_filter(without_array_to_mv(*std::move(own)), source_, on_server_);
  if (!filter || !compile_filter(*filter, source_, on_server_)) {
    return std::nullopt;
  }
  return *std::move(filter);
}

std::optional<Expression> TableView::say_aggregate(const Expression& call) const {
  if (call.is_call("filter")) {
    // Without null handling, a group in which no row passes would get a number in place of null.
    const std::optional<Expression> inner =
        on_server_.null_handling ? say_aggregate(call.operands[0]) : std::nullopt;
    const std::optional<Expression> condition = say_condition(call.operands[1].operands[0]);
    if (!inner || !condition || condition->is_literal()) {
      return std::nullopt;
    }
    return Expression::call("filter", {*inner, *condition});
  }
  Expression said = Expression::call(call.name, {});
  for (const Expression& operand : call.operands) {
    std::optional<Expression> value =
        operand == Expression::identifier("*") ? operand : say_value(operand);
    if (!value) {
      return std::nullopt;
    }
    said.operands.push_back(*std::move(value));
  }
  const bool takes_text = call.name == "minstring" || call.name == "maxstring";
  if (said.operands[0].is_literal() ||
      (takes_text && agreed_type(said.operands[0]) != Type::string)) {
    return std::nullopt;
  }
  QueryResult<Expression> spelled = spell_for_servers(std::move(said), source_, on_server_);
  if (!spelled) {
    return std::nullopt;
  }
  // By their names for multi-value columns, some aggregates would read nulls as defaults.
  return Expression::call(call.name, std::move(spelled->operands));
}

void TableView::complete(Leaf& leaf) const {
  leaf.table = table_->table.key;
  leaf.null_handling = on_server_.null_handling;
  ColumnNames used;
  if (!sent_.empty()) {
    leaf.filter = conjunction_of(sent_);
    add_columns(*leaf.filter, used);
  }
  for (const auto* list : {&leaf.output.columns.items(), &std::as_const(leaf.narrowed_columns)}) {
    for (const Expression& column : *list) {
      add_columns(column, used);
    }
  }
  for (const SortKey& key : leaf.order_by) {
    add_columns(key.expression, used);
  }
  for (std::size_t index = 0; index < source_.columns.size(); ++index) {
    if (used.contains(source_.columns[index].name)) {
      leaf.source.add(source_.columns[index], source_.types[index]);
    }
  }
}

}  // namespace cuvee
