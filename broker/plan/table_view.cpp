#include "broker/plan/table_view.h"

#include <algorithm>
#include <utility>

#include "broker/bind/predicates.h"
#include "broker/compute/aggregates/aggregate.h"
#include "broker/compute/filter.h"
#include "broker/compute/grouping.h"

namespace cuvee {
namespace {

/// Stands for a table's own IS_NULL(column), which sees stored nulls even without null handling.
/// An IS_NULL that the query writes sees only the nulls that the query's own operators make.
constexpr std::string_view stored_null = "storednull";

/// Takes out the two functions that no server knows.
Expression in_wire_form(Expression expression) {
  if (expression.is_call(array_to_mv)) {
    return std::move(expression.operands[0]);
  }
  if (expression.is_call(Op::logical_not) && expression.operands[0].is_call(stored_null)) {
    return Expression::call(Op::is_not_null, std::move(expression.operands[0].operands));
  }
  if (expression.is_call(stored_null)) {
    expression = Expression::call(Op::is_null, std::move(expression.operands));
  }
  for (Expression& operand : expression.operands) {
    operand = in_wire_form(std::move(operand));
  }
  return expression;
}

/// Whether the value is CASE WHEN .. THEN NULL ELSE .. END.
bool is_null_or_else(const Expression& value) {
  return value.is_call(Op::case_when) && value.operands.size() == 3 &&
         value.operands[1].is_literal() && value.operands[1].value.is_null();
}

bool has_array_to_mv(const Expression& expression) {
  return expression.is_call(array_to_mv) ||
         std::ranges::any_of(expression.operands, has_array_to_mv);
}

/// Whether a server, which reads the operand as a value of that type, compares as the broker does.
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

std::optional<TableView> TableView::of(Relation& relation, const PlannerSettings& settings) {
  if (auto* scan = relation.as<rel::Scan>()) {
    TableView view;
    view.scan_ = scan;
    view.is_single_stage_ = settings.is_single_stage;
    view.on_server_ = settings.on_server;
    if (settings.is_single_stage) {
      return view;
    }
    view.definitions_ = definitions_of(scan->columns);
    for (const Definition& column : scan->columns) {
      Expression& own = view.definitions_[column.name];
      if (own.is_call(Op::is_null)) {
        own = Expression::call(stored_null, std::move(own.operands));
      }
      view.typed_.add(own, column.type);
    }
    return view;
  }
  auto* filter = relation.as<rel::Filter>();
  std::optional<TableView> view =
      filter || relation.is<rel::Extend>() ? of(relation.inputs[0], settings) : std::nullopt;
  if (!view) {
    return view;
  }
  if (!filter) {
    for (const Definition& column : relation.as<rel::Extend>()->columns) {
      if (std::optional<Expression> own = view->in_own_columns(column.expression)) {
        view->definitions_[column.name] = *std::move(own);
      }
    }
  } else if (settings.is_single_stage) {
    view->pushed_ = std::move(filter->conditions);
  } else {
    for (const Expression& condition : filter->conditions) {
      if (std::optional<Expression> pushed = view->push_down_condition(condition)) {
        view->pushed_.push_back(*std::move(pushed));
      } else {
        view->residual_.push_back(condition);
      }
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
  std::optional<Expression> own = substitute_if_small(expression, definitions_);
  return own && !on_server_.null_handling ? without_null_tests(*std::move(own)) : own;
}

// Without null handling, no value that a server computes is null to the query. The tests for one
// are settled here, because a server would find stored nulls by them.
Expression TableView::without_null_tests(Expression value) const {
  for (Expression& operand : value.operands) {
    operand = without_null_tests(std::move(operand));
  }
  return settle_null_test(std::move(value));
}

Expression TableView::settle_null_test(Expression value) const {
  std::vector<Expression>& operands = value.operands;
  constexpr std::size_t chained_max = 16;
  const auto is_known = [&](const Expression& operand) { return agreed_type(operand).has_value(); };
  if (value.is_call(OpFamily::null_test) && is_known(operands[0])) {
    return Expression::boolean(value.op == Op::is_not_null);
  }
  if (value.is_call(OpFamily::distinctness) && std::ranges::all_of(operands, is_known)) {
    value.op = value.op == Op::is_distinct_from ? Op::not_equals : Op::equals;
  }
  if ((value.is_call(Op::coalesce) && is_known(operands[0])) ||
      (value.is_call(Op::is_true) && operands[0].is_call(stored_null))) {
    return std::move(operands[0]);
  }
  if (value.is_call(Op::coalesce) && operands.size() > 1 && operands.size() <= chained_max &&
      is_null_or_else(operands[0]) && is_known(operands[0].operands[2])) {
    Expression choice = std::move(operands[0]);
    operands.erase(operands.begin());
    choice.operands[1] = settle_null_test(std::move(value));
    return choice;
  }
  if (value.is_call(Op::logical_and, Op::logical_or) && operands.size() == 2 &&
      is_boolean_literal(operands[0], value.op == Op::logical_and)) {
    return std::move(operands[1]);
  }
  return value;
}

/// Whether a server fails on the call, or computes it more coarsely than the broker.
bool TableView::server_lacks(const Expression& call, std::span<const Type> operands) const {
  const auto takes = [&](Type type) { return std::ranges::find(operands, type) != operands.end(); };
  const bool compares = is_comparison(call.op) || call.is_call(OpFamily::distinctness);
  if (call.is_call(OpFamily::null_test)) {
    // In a filter, a server finds no null among computed arrays.
    return is_array(operands[0]) && !call.operands[0].is_identifier();
  }
  if (takes(Type::bytes)) {
    return compares || (call.op == Op::case_when && on_server_.null_handling);
  }
  return takes(Type::decimal) && call.is_call(Op::divide, OpFamily::membership);
}

// The broker and the servers have the same functions, so they agree wherever they give every part
// the same type. The wire has no typed nulls, timestamps or arrays.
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
  std::vector<Type> operands;
  for (const Expression& operand : value.operands) {
    const std::optional<Type> type = agreed_type(operand);
    if (!type) {
      return std::nullopt;
    }
    operands.push_back(*type);
  }
  if (server_lacks(value, operands)) {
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
  if (condition.is_call(OpFamily::connective)) {
    return std::ranges::all_of(condition.operands,
                               [&](const Expression& part) { return agrees_on(part); });
  }
  if (!is_comparison(condition.op)) {
    return agreed_type(condition).has_value();
  }
  const std::size_t subject =
      condition.operands.size() == 2 && condition.operands[0].is_literal() ? 1 : 0;
  const std::optional<Type> type = agreed_type(condition.operands[subject]);
  for (std::size_t index = 0; type && index < condition.operands.size(); ++index) {
    const Expression& other = condition.operands[index];
    if (index != subject &&
        (other.is_literal() ? !is_comparable_literal(other, *type)
                            : agreed_type(other) != type || type == Type::bytes)) {
      return false;
    }
  }
  return type.has_value();
}

std::optional<Expression> TableView::push_down_value(const Expression& value) const {
  std::optional<Expression> own = in_own_columns(value);
  return own && !has_array_to_mv(*own) && agreed_type(*own)
             ? std::optional(in_wire_form(*std::move(own)))
             : std::nullopt;
}

std::optional<std::vector<SortKey>> TableView::push_down_order(std::vector<SortKey> keys) const {
  if (is_single_stage_) {
    return keys;
  }
  for (SortKey& key : keys) {
    std::optional<Expression> value = push_down_value(key.expression);
    if (!value) {
      return std::nullopt;
    }
    key.expression = *std::move(value);
  }
  return without_redundant_keys(std::move(keys));
}

QueryResult<std::optional<Grouping>> TableView::push_down_grouping(rel::Aggregate& aggregate,
                                                                   bool adds_count) const {
  if (is_single_stage_) {
    return std::move(*aggregate.compiled);
  }
  std::vector<Expression> keys;
  ExpressionList calls;
  for (const Definition& key : aggregate.keys) {
    if (std::optional<Expression> pushed = push_down_key(key.expression)) {
      keys.push_back(*std::move(pushed));
    }
  }
  for (const Definition& call : aggregate.calls) {
    if (std::optional<Expression> pushed = push_down_aggregate(call.expression)) {
      calls.add(*std::move(pushed));
    }
  }
  if (!residual_.empty() || keys.size() < aggregate.keys.size() ||
      calls.size() < aggregate.calls.size()) {
    return std::nullopt;
  }
  if (adds_count) {
    calls.add_once(Expression::count_rows());
  }
  CUVEE_ASSIGN(Grouping grouping,
               Grouping::compile(keys, calls, scan_->source, relational_semantics));
  return grouping;
}

std::optional<Expression> TableView::push_down_key(const Expression& key) const {
  const std::optional<Expression> own = in_own_columns(key);
  return own && own->is_call(array_to_mv) ? own->operands[0] : push_down_value(key);
}

std::optional<Expression> TableView::push_down_condition(const Expression& condition) const {
  std::optional<Expression> own = in_own_columns(condition);
  if (!own || !agrees_on(*own)) {
    return std::nullopt;
  }
  QueryResult<Expression> filter =
      to_filter(in_wire_form(*std::move(own)), scan_->source, on_server_);
  if (!filter || !compile_filter(*filter, scan_->source, on_server_)) {
    return std::nullopt;
  }
  return *std::move(filter);
}

std::optional<Expression> TableView::push_down_aggregate(const Expression& call) const {
  const bool is_filtered = call.is_call(Op::filter);
  std::optional<Expression> pushed = push_down_unfiltered(is_filtered ? call.operands[0] : call);
  // Without null handling, a group in which no row passes would get a number in place of null.
  if (!pushed || !on_server_.null_handling) {
    return is_filtered ? std::nullopt : pushed;
  }
  std::vector<Expression> conditions;
  if (is_filtered) {
    std::optional<Expression> condition = push_down_condition(call.operands[1].operands[0]);
    if (!condition || condition->is_literal()) {
      return std::nullopt;
    }
    conditions.push_back(*std::move(condition));
  }
  for (const Expression& operand : pushed->operands) {
    if (reads_nulls_as_defaults(*pushed) && reads_stored_column(operand)) {
      conditions.push_back(Expression::call(Op::is_not_null, {operand}));
      if (!agreed_type(conditions.back())) {
        return std::nullopt;
      }
    }
  }
  if (conditions.empty()) {
    return pushed;
  }
  return Expression::call(Op::filter, {*std::move(pushed), conjunction_of(std::move(conditions))});
}

bool TableView::reads_stored_column(const Expression& value) const {
  return (value.is_identifier() && scan_->table.schema->find(value.name) != nullptr) ||
         std::ranges::any_of(value.operands, [&](const Expression& operand) {
           return reads_stored_column(operand);
         });
}

std::optional<Expression> TableView::push_down_unfiltered(const Expression& call) const {
  Expression pushed = Expression::call(call.name, {});
  for (const Expression& operand : call.operands) {
    std::optional<Expression> value =
        operand == Expression::identifier("*") ? operand : push_down_value(operand);
    if (!value) {
      return std::nullopt;
    }
    pushed.operands.push_back(*std::move(value));
  }
  const bool takes_text = call.name == "minstring" || call.name == "maxstring";
  if (pushed.operands[0].is_literal() ||
      (takes_text && agreed_type(pushed.operands[0]) != Type::string)) {
    return std::nullopt;
  }
  QueryResult<Expression> spelled =
      to_server_aggregate(std::move(pushed), scan_->source, on_server_);
  if (!spelled) {
    return std::nullopt;
  }
  // By their names for multi-value columns, some aggregates would read nulls as defaults.
  return Expression::call(call.name, std::move(spelled->operands));
}

void TableView::complete(Leaf& leaf) {
  leaf.table = scan_->table.key;
  leaf.null_handling = on_server_.null_handling;
  leaf.zone = on_server_.zone;
  if (!pushed_.empty()) {
    leaf.filter = conjunction_of(std::move(pushed_));
  }
  if (is_single_stage_) {
    leaf.source = std::move(scan_->source);
    return;
  }
  ColumnNames used;
  if (leaf.filter) {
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
  choose_columns(scan_->source, used, leaf.source);
}

}  // namespace cuvee
