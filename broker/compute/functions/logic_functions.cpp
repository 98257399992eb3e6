
#include <fmt/format.h>

#include "broker/compute/cast.h"
#include "broker/compute/functions/functions.h"

namespace cuvee {
namespace {

QueryResult<Evaluator> as_condition(Evaluator operand, std::string_view function) {
  if (storage_of(operand.type()) != Storage::integer) {
    return validation_error(fmt::format("Function {} needs a BOOLEAN, not type: {}", function,
                                        to_string(operand.type())));
  }
  return cast_to(std::move(operand), Type::boolean);
}

bool row_is(bool truth, const Column& condition, std::size_t row) {
  return (condition.integer(row) != 0) == truth && !condition.is_null(row);
}

/// One operand that is `Decisive` settles the row: true for OR, false for AND.
template <bool Decisive>
QueryResult<Column> connect_conditions(Operands conditions) {
  std::vector<std::int64_t> truths(conditions[0]->size(), !Decisive);
  for (const Column* condition : conditions) {
    for (std::size_t row = 0; row < truths.size(); ++row) {
      truths[row] = row_is(Decisive, *condition, row) ? Decisive : truths[row];
    }
  }
  return null_unless(Decisive, conditions, Column::of_integers(Type::boolean, std::move(truths)));
}

/// A long chain becomes a tree, since a kernel holds all of its operands' columns at once.
template <bool Decisive>
Evaluator connective_tree(std::span<const Evaluator> conditions) {
  constexpr std::size_t fan_in_max = 16;
  std::vector<Evaluator> operands;
  if (conditions.size() <= fan_in_max) {
    operands.assign(conditions.begin(), conditions.end());
  } else {
    operands = {connective_tree<Decisive>(conditions.first(conditions.size() / 2)),
                connective_tree<Decisive>(conditions.subspan(conditions.size() / 2))};
  }
  return Evaluator::apply(Type::boolean, std::move(operands), connect_conditions<Decisive>,
                          Evaluator::Nulls::by_kernel);
}

template <bool Decisive>
QueryResult<Evaluator> bind_connective(Call call) {
  for (Evaluator& operand : call.operands) {
    CUVEE_ASSIGN(operand, as_condition(std::move(operand), call.name));
  }
  return connective_tree<Decisive>(call.operands);
}

/// Whether the operand is `Truth`, or with `Negated` whether it is not.
template <bool Truth, bool Negated, Evaluator::Nulls NullRule = Evaluator::Nulls::by_kernel>
QueryResult<Evaluator> bind_truth_test(Call call) {
  CUVEE_ASSIGN(Evaluator condition, as_condition(std::move(call.operands[0]), call.name));
  const auto kernel = [](Operands in) {
    return test_rows(in[0]->size(),
                     [&](std::size_t row) { return row_is(Truth, *in[0], row) != Negated; });
  };
  return Evaluator::apply(Type::boolean, {std::move(condition)}, kernel, NullRule);
}

template <bool Null>
QueryResult<Evaluator> bind_null_test(Call call) {
  const auto kernel = [](Operands in) {
    return test_rows(in[0]->size(), [&](std::size_t row) { return in[0]->is_null(row) == Null; });
  };
  return Evaluator::apply(Type::boolean, {call.operands[0].showing_nulls()}, kernel,
                          Evaluator::Nulls::by_kernel);
}

}  // namespace

std::span<const Function> logic_functions() {
  static constexpr Function functions[] = {
      {"and", 1, any_number, bind_connective<false>, false, "(a, ..) `a AND b`"},
      {"or", 1, any_number, bind_connective<true>, false, "(a, ..) `a OR b`"},
      {"not", 1, 1, bind_truth_test<false, false, Evaluator::Nulls::propagate>, false,
       "(a) `NOT a`"},
      {"istrue", 1, 1, bind_truth_test<true, false>, false, "(a) `a IS TRUE`"},
      {"isnottrue", 1, 1, bind_truth_test<true, true>, false, "(a) `a IS NOT TRUE`"},
      {"isfalse", 1, 1, bind_truth_test<false, false>, false, "(a) `a IS FALSE`"},
      {"isnotfalse", 1, 1, bind_truth_test<false, true>, false, "(a) `a IS NOT FALSE`"},
      {"isnull", 1, 1, bind_null_test<true>, true, "(x) `x IS NULL`"},
      {"isnotnull", 1, 1, bind_null_test<false>, true, "(x) `x IS NOT NULL`"},
  };
  return functions;
}

}  // namespace cuvee
