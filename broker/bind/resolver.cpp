#include "broker/bind/resolver.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/base/text.h"
#include "broker/bind/predicates.h"
#include "broker/compute/aggregates/aggregate.h"
#include "broker/compute/filter.h"
#include "broker/compute/functions/functions.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

/// A number as it was written, if a DOUBLE would round it.
std::optional<Value> unrounded_number(const ast::Node& node) {
  if (node.kind != ast::Node::Kind::literal || node.value.type() != Type::float64) {
    return std::nullopt;
  }
  const Result<Decimal> written = Decimal::parse(node.name);
  const Result<Decimal> held = Decimal::from_double(node.value.as_real());
  if (!written || !held || *written == *held) {
    return std::nullopt;
  }
  return Value::decimal(*written);
}

QueryError unknown_column(std::string_view name) {
  return named_error(ErrorCode::unknown_column,
                     fmt::format("Unknown columnName '{}' found in the query", name));
}

}  // namespace

bool is_single_stage_star(const ast::Node& node) {
  return node.kind == ast::Node::Kind::star ||
         (node.kind == ast::Node::Kind::column && node.name == "*" && node.qualifier.empty());
}

Callee callee_of(const ast::Node& call) {
  const std::string name = call.op == Op::none ? canonical_function_name(call.name) : "";
  return {call.op, name == "ceiling" ? "ceil" : name};
}

std::span<const Field> virtual_columns() {
  static const Field fields[] = {{"$docId", Type::int32},
                                 {"$hostName", Type::string},
                                 {"$segmentName", Type::string},
                                 {"$partitionId", Type::string_array},
                                 {std::string(cluster_name_column), Type::string}};
  return fields;
}

const Field* find_virtual_column(std::string_view name) {
  const auto found = std::ranges::find_if(virtual_columns(), [name](const Field& field) {
    return equals_ignoring_case(field.name, name);
  });
  return found == virtual_columns().end() ? nullptr : &*found;
}

QueryResult<Expression> fold_call(Expression call, DefaultZone zone) {
  if (!std::ranges::all_of(call.operands, &Expression::is_literal)) {
    return call;
  }
  CUVEE_ASSIGN(Value value, evaluate_constant(call, zone));
  return Expression::literal(std::move(value));
}

Resolver::Resolver(std::string table, const Schema& schema, Semantics semantics, bool has_shards)
    : table_(std::move(table)), schema_(schema), semantics_(semantics), has_shards_(has_shards) {}

QueryResult<Expression> Resolver::resolve(const ast::Node& node, const Aliases& aliases) {
  CUVEE_TRY(terms_.spend(count_terms(node.value), node.position));
  if (node.kind == ast::Node::Kind::literal) {
    return Expression::literal(node.value);
  }
  if (node.kind == ast::Node::Kind::call) {
    return resolve_call(node, aliases);
  }
  if (node.kind == ast::Node::Kind::star) {
    return syntax_error("A * stands only in the select list or in COUNT(*), not", node.position);
  }
  const auto aliased = node.qualifier.empty() ? aliases.find(node.name) : aliases.end();
  return aliased == aliases.end() ? resolve_column(node) : resolve(*aliased->second);
}

QueryResult<Expression> Resolver::repeat(const Expression& resolved, ast::Position position) {
  CUVEE_TRY(terms_.spend(count_terms(resolved), position));
  return resolved;
}

QueryResult<std::vector<Expression>> Resolver::expand_star(const ast::Node& star) {
  if (!names_table(star.qualifier)) {
    return unknown_column(star.qualifier + ".*");
  }
  if (!schema_.unsupported.empty()) {
    return schema_.unsupported.front().refusal(table_);
  }
  std::vector<Expression> columns;
  columns.reserve(schema_.fields.size());
  for (const Field& field : schema_.fields) {
    if (!field.name.starts_with('$')) {
      columns.push_back(use(field));
    }
  }
  std::ranges::sort(columns, [](const Expression& left, const Expression& right) {
    return compare_strings(left.name, right.name) < 0;
  });
  return columns;
}

bool Resolver::names_table(std::string_view qualifier) const {
  const std::string_view without_database = std::string_view(table_).substr(table_.find('.') + 1);
  return qualifier.empty() || equals_ignoring_case(qualifier, table_) ||
         equals_ignoring_case(qualifier, without_database);
}

const Field* Resolver::find_field(const std::string& name) const {
  const Field* field = find_virtual_column(name);
  field = field != nullptr ? field : schema_.find_ignoring_case(name);
  if (field == nullptr && has_shards_ && equals_ignoring_case(name, shard_number_column.name)) {
    return &shard_number_column;
  }
  return field;
}

Expression Resolver::use(const Field& field) {
  Expression column = Expression::identifier(field.name);
  if (!columns_.find(column)) {
    columns_.add(column, field.type);
  }
  return column;
}

QueryResult<Expression> Resolver::resolve_column(const ast::Node& node) {
  // A column's own name may hold dots.
  const std::string name =
      names_table(node.qualifier) ? node.name : node.qualifier + "." + node.name;
  if (const UnsupportedField* unsupported = schema_.find_unsupported(name)) {
    return unsupported->refusal(table_);
  }
  const Field*& field = fields_[name];
  field = field != nullptr ? field : find_field(name);
  if (field == nullptr) {
    return unknown_column(name);
  }
  return use(*field);
}

QueryResult<Expression> Resolver::resolve_call(const ast::Node& node, const Aliases& aliases) {
  Expression call = Expression::call(callee_of(node), {});
  if (call.op == Op::filter && node.operands.size() == 2) {
    return resolve_filtered(node, aliases);
  }
  if (is_aggregate(call)) {
    return resolve_aggregate(node, std::move(call.name), aliases);
  }
  if (call.name == "item" && !node.operands.empty()) {
    // A subscript is refused in any case, but a MAP column's refusal names the cause.
    CUVEE_TRY(resolve(node.operands[0], aliases));
  }
  CUVEE_TRY(find_function(call.spelling(), node.operands.size()));
  if (node.distinct) {
    return syntax_error(fmt::format("Function {} does not take DISTINCT", call.spelling()),
                        node.position);
  }
  for (const ast::Node& operand : node.operands) {
    CUVEE_ASSIGN(Expression resolved, resolve(operand, aliases));
    call.operands.push_back(std::move(resolved));
  }
  keep_exact_literals(node, call);
  const auto is_other_type = [&](const Expression& item) {
    return item.is_literal() && item.value.type() != call.operands[0].value.type();
  };
  if (call.name == "arrayvalueconstructor" && std::ranges::any_of(call.operands, is_other_type)) {
    return needs_multi_stage("an ARRAY of several types", node.position);
  }
  CUVEE_ASSIGN(call, fold_call(std::move(call), semantics_.zone));
  CUVEE_TRY(terms_.spend(count_terms(call.value) - 1, node.position));
  return call;
}

/// A literal keeps the digits that a DOUBLE would lose when it stands beside a BIG_DECIMAL, is cast
/// to one, or is compared with anything but a FLOAT or a DOUBLE.
void Resolver::keep_exact_literals(const ast::Node& node, Expression& call) const {
  if (std::ranges::none_of(node.operands, [](const ast::Node& operand) {
        return unrounded_number(operand).has_value();
      })) {
    return;
  }
  bool has_decimal = call.op == Op::cast && call.operands[1].value == Value::string("DECIMAL");
  bool has_real = false;
  for (const Expression& operand : call.operands) {
    const QueryResult<Evaluator> typed = Evaluator::compile(operand, columns_, semantics_);
    has_decimal = has_decimal || (typed && typed->type() == Type::decimal);
    has_real =
        has_real || (typed && !operand.is_literal() && storage_of(typed->type()) == Storage::real);
  }
  if (!has_decimal && (has_real || !is_comparison(call.op))) {
    return;
  }
  for (std::size_t index = 0; index < node.operands.size(); ++index) {
    if (std::optional<Value> exact = unrounded_number(node.operands[index])) {
      call.operands[index].value = *std::move(exact);
    }
  }
}

QueryResult<Expression> Resolver::resolve_aggregate(const ast::Node& node, std::string name,
                                                    const Aliases& aliases) {
  if (node.distinct && !is_aggregate_name("distinct" + name)) {
    return needs_multi_stage(fmt::format("{}(DISTINCT ...)", to_upper(name)), node.position);
  }
  name.insert(0, node.distinct ? "distinct" : "");
  Expression call = Expression::call(name, {});
  for (const ast::Node& operand : node.operands) {
    if (call.name == "count" && is_single_stage_star(operand)) {
      call.operands.push_back(Expression::identifier("*"));
      continue;
    }
    if (is_single_stage_star(operand)) {
      return execution_error(fmt::format("Function {} does not take *", call.name));
    }
    CUVEE_ASSIGN(Expression argument, resolve(operand, aliases));
    call.operands.push_back(std::move(argument));
  }
  if (semantics_.null_handling && call == Expression::call("count", {Expression::literal({})})) {
    return not_supported("COUNT(NULL), for which Pinot's servers count every row,", node.position);
  }
  return to_server_aggregate(std::move(call), columns_, semantics_);
}

QueryResult<Expression> Resolver::resolve_filtered(const ast::Node& node, const Aliases& aliases) {
  CUVEE_ASSIGN(Expression aggregate, resolve(node.operands[0], aliases));
  if (!is_aggregate(aggregate) || aggregate.is_call(Op::filter)) {
    return syntax_error("Only an aggregate takes FILTER", node.position);
  }
  CUVEE_ASSIGN(const Expression condition, resolve(node.operands[1]));
  CUVEE_ASSIGN(Expression filter, to_filter(condition, columns_, semantics_));
  return Expression::call(Op::filter, {std::move(aggregate), std::move(filter)});
}

}  // namespace cuvee
