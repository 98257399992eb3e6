#include <algorithm>

#include "sim/explore/queries/call_maker.h"

// The places in a query where TermMaker puts calls of the function library.

namespace cuvee::sim {

CallMaker TermMaker::calls() {
  std::vector<TypedTerm> inputs;
  inputs.reserve(operands_.size());
  for (const ColumnPool* pool : operands_) {
    inputs.push_back({column(*pool), *pool});
  }
  return {std::move(inputs), [this] { return comparison(false); }, mode_, false, dice_};
}

std::optional<TypedTerm> TermMaker::library_key() {
  std::optional<CallMaker::Call> call = calls().function();
  if (!call || call->is_constant || !call->is_comparable) {
    return std::nullopt;
  }
  return TypedTerm{std::move(call->term), std::move(call->pool)};
}

std::optional<Term> TermMaker::library_output() {
  std::optional<CallMaker::Call> call = calls().function();
  return call && !call->is_constant ? std::optional(std::move(call->term)) : std::nullopt;
}

std::optional<Term> TermMaker::library_condition() {
  std::optional<CallMaker::Call> call = calls().function();
  // A constant's pool holds its one value, so a real is known to be no NaN.
  if (!call || !(call->is_comparable || (call->is_constant && is_numeric(call->pool.field.type) &&
                                         can_query(call->pool)))) {
    return std::nullopt;
  }
  return test_of({std::move(call->term), std::move(call->pool)});
}

Term TermMaker::test_of(TypedTerm value) {
  if (value.pool.field.type == Type::boolean) {
    return alike(Sort::condition, dice_.one_of({"{0}", "{0}", "NOT {0}"}), {std::move(value.term)});
  }
  const std::string sign = relation();
  return alike(Sort::condition, "{0} " + sign + " {1}",
               {std::move(value.term), literal(value.pool)});
}

std::optional<TypedTerm> TermMaker::library_aggregate(const std::optional<Term>& over) {
  std::optional<CallMaker::Call> call = calls().aggregate(over);
  if (!call || !call->is_comparable) {
    return std::nullopt;
  }
  // The multi-stage dialect makes LONGs of most counts, and not of all.
  if (mode_.multi_stage && call->pool.holds_integers()) {
    TypedTerm widened{{Sort::aggregate, "CAST({0} AS BIGINT)", "{0}", {std::move(call->term)}},
                      pool_of_numbers(Type::int64)};
    widened.pool.values.push_back(Value::int64(INT64_MAX));  // This keeps it out of arithmetic.
    return widened;
  }
  return TypedTerm{std::move(call->term), std::move(call->pool)};
}

Term TermMaker::untyped_output() {
  const auto [sql, model] = dice_.one_of<std::pair<std::string, std::string>>(
      {{"CAST({0} AS DOUBLE)", "{0}"},
       {"CAST({0} AS STRING)", "CAST({0} AS TEXT)"},
       {"CAST({0} AS TIMESTAMP)", "{0}"},
       {"CAST({0} AS BIG_DECIMAL)", "{0}"},
       {"CAST({0} AS INT) / 2", "{0} / 2.0"},
       {"abs(CAST({0} AS INT) / 2 - 1)", "ABS({0} / 2.0 - 1)"},
       {"NULLIF({0}, 1)", "NULLIF({0}, 1)"},
       {"CASE WHEN {0} > 1 THEN 'many' ELSE 'few' END", "IIF({0} > 1, 'many', 'few')"}});
  return {Sort::other, sql, model, {count_of_rows()}};
}

Term TermMaker::output_aggregate() {
  if (mode_.is_exact) {
    return aggregate();
  }
  if (!mode_.multi_stage && dice_.percent(5)) {
    return untyped_output();
  }
  if (std::optional<CallMaker::Call> call =
          dice_.percent(80) ? calls().aggregate() : std::nullopt) {
    return std::move(call->term);
  }
  return rounded_total();
}

Term TermMaker::output_of_groups(const std::vector<Term>& keys) {
  std::vector<TypedTerm> inputs = {{count_of_rows(), pool_of_numbers(Type::int64)}};
  for (const ColumnPool* pool : operands_) {
    if (std::ranges::count(keys, column(*pool)) > 0) {
      inputs.push_back({column(*pool), *pool});
    }
  }
  const auto is_large = [] { return alike(Sort::other, "COUNT(*) > 1"); };
  std::optional<CallMaker::Call> call =
      CallMaker(std::move(inputs), is_large, mode_, true, dice_).function();
  const bool suits = call && !call->is_constant && (call->is_comparable || !mode_.is_exact);
  return suits ? std::move(call->term) : count_of_rows();
}

}  // namespace cuvee::sim
