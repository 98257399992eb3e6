#include "broker/engine/sharding_key.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/bind/multi_stage/typing.h"
#include "broker/bind/resolver.h"
#include "broker/execute/workspace.h"
#include "broker/routing/possible_values.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

constexpr std::size_t key_terms_max = 500;
/// A filter that allows more combinations of the key's columns, or larger ones, asks every shard.
constexpr std::size_t key_combinations_max = 100'000;
constexpr std::size_t key_combination_bytes_max = std::size_t{4} << 20;

/// By the multi-stage dialect's rules, under which integers stay integers.
QueryResult<Term> type_key(const Expression& part, const Layout& columns) {
  if (part.is_literal()) {
    return Term::of(part.value);
  }
  if (const std::optional<std::size_t> column = columns.find(part)) {
    return Term{part, columns.types[*column]};
  }
  std::vector<Term> operands;
  std::size_t terms = 0;
  for (const Expression& operand : part.operands) {
    CUVEE_ASSIGN(operands.emplace_back(), type_key(operand, columns));
    terms += count_terms(operands.back().expression);
    if (terms > key_terms_max) {
      return QueryError{.message = fmt::format("it passes the limit of {} terms", key_terms_max)};
    }
  }
  return scalar_call(part.callee(), std::move(operands));
}

/// Whether a row that equals a literal holds that very value: 0.0 equals -0.0, 1.0 equals 1.00, and
/// an array equals each of its elements.
bool can_be_pinned(Type type) {
  return !is_array(type) &&
         (storage_of(type) == Storage::integer || type == Type::string || type == Type::bytes);
}

/// Whether a server, whose arithmetic is that of DOUBLE, gives the same number.
bool server_agrees_on_key(const Expression& part, const Layout& columns) {
  const QueryResult<Term> ours = type_key(part, columns);
  const QueryResult<Evaluator> theirs = Evaluator::compile(part, columns, {});
  if (!ours || !theirs) {
    return false;
  }
  const bool is_exact_as_double = ours->type == Type::int32 && !part.is_call(Op::divide);
  return (ours->type == theirs->type() || is_exact_as_double) &&
         std::ranges::all_of(part.operands, [&](const Expression& operand) {
           return server_agrees_on_key(operand, columns);
         });
}

void name_key_in(Expression& filter, const Expression& key, const std::string& name) {
  if (filter == key) {
    filter = Expression::identifier(name);
  }
  for (Expression& operand : filter.operands) {
    name_key_in(operand, key, name);
  }
}

}  // namespace

ShardingKey::ShardingKey(Expression expression, Layout columns, Evaluator evaluator)
    : expression_(std::move(expression)),
      columns_(std::move(columns)),
      evaluator_(std::move(evaluator)) {}

QueryResult<ShardingKey> ShardingKey::bind(const ast::Node& written, const std::string& table,
                                           const Schema& schema) {
  const auto refuse = [&](const std::string& why) {
    return invalid_at(fmt::format("The sharding key must be an integer expression over the columns "
                                  "of '{}' ({})",
                                  table, why),
                      written.position);
  };
  // ClickHouse's way to say that rows lie anywhere. Like any key without columns, it pins nothing.
  const bool is_random = written.kind == ast::Node::Kind::call && written.operands.empty() &&
                         equals_ignoring_case(written.name, "rand");
  Resolver resolver(table, schema, {});
  QueryResult<Expression> key =
      is_random ? Expression::literal(Value::int32(0)) : resolver.resolve(written);
  if (!key) {
    return refuse(key.error().message);
  }
  const QueryResult<Term> typed = type_key(*key, resolver.columns());
  const QueryResult<Evaluator> evaluator =
      typed ? Evaluator::compile(typed->expression, resolver.columns(), relational_semantics)
            : typed.error();
  if (!evaluator) {
    return refuse(evaluator.error().message);
  }
  if (!is_whole_type(evaluator->type())) {
    return refuse(fmt::format("{} is {}", to_string(*key), to_string(evaluator->type())));
  }
  return ShardingKey(*std::move(key), resolver.columns(), *evaluator);
}

std::vector<bool> ShardingKey::shards_used(const Expression& filter,
                                           std::span<const Shard> shards) const {
  std::optional<std::vector<Value>> keys;
  if (!columns_.columns.empty()) {
    keys = keys_by_columns(filter);
    keys = keys ? keys : keys_as_written(filter);
  }
  std::vector<bool> is_used(shards.size(), !keys);
  for (const Value& key : keys.value_or(std::vector<Value>())) {
    is_used[owner_of(shards, key.as_integer())] = true;
  }
  return is_used;
}

std::optional<std::vector<Value>> ShardingKey::keys_by_columns(const Expression& filter) const {
  std::vector<std::vector<Value>> choices;
  std::size_t combinations = 1;
  for (std::size_t index = 0; index < columns_.columns.size(); ++index) {
    const Field field{columns_.columns[index].name, columns_.types[index]};
    auto values = can_be_pinned(field.type) ? possible_values(filter, field) : std::nullopt;
    combinations *= values ? values->size() : 1;
    if (!values || combinations > key_combinations_max) {
      return std::nullopt;
    }
    choices.push_back(*std::move(values));
  }
  Batch rows = columns_.empty_batch();
  for (std::size_t combination = 0; combination < combinations; ++combination) {
    for (std::size_t index = 0, rest = combination; index < choices.size(); ++index) {
      rows.columns[index].append(choices[index][rest % choices[index].size()]);
      rest /= choices[index].size();
    }
    if (byte_size(rows) > key_combination_bytes_max) {
      return std::nullopt;
    }
  }
  // A row whose key overflows or divides by zero has no owner, and may be anywhere.
  const QueryResult<Column> column = evaluator_.evaluate(rows);
  if (!column || column->has_nulls()) {
    return std::nullopt;
  }
  return transformed(column->integers(), Value::int64);
}

std::optional<std::vector<Value>> ShardingKey::keys_as_written(const Expression& filter) const {
  if (!server_agrees_on_key(expression_, columns_)) {
    return std::nullopt;
  }
  const Field key{"$shardingKey", evaluator_.type()};
  Expression named = filter;
  name_key_in(named, expression_, key.name);
  return possible_values(named, key);
}

}  // namespace cuvee
