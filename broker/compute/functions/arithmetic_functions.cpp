#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <fmt/format.h>

#include "broker/compute/cast.h"
#include "broker/compute/functions/functions.h"

namespace cuvee {
namespace {

// An operation has a member for each type that it computes in. `integers` is true on overflow.

struct Addition {
  static constexpr double identity = 0;
  static double reals(double left, double right) { return left + right; }
  static bool integers(std::int64_t left, std::int64_t right, std::int64_t& result) {
    return __builtin_add_overflow(left, right, &result);
  }
  static constexpr auto decimals = &Decimal::plus;
};

struct Subtraction {
  static double reals(double left, double right) { return left - right; }
  static bool integers(std::int64_t left, std::int64_t right, std::int64_t& result) {
    return __builtin_sub_overflow(left, right, &result);
  }
  static constexpr auto decimals = &Decimal::minus;
};

struct Multiplication {
  static constexpr double identity = 1;
  static double reals(double left, double right) { return left * right; }
  static bool integers(std::int64_t left, std::int64_t right, std::int64_t& result) {
    return __builtin_mul_overflow(left, right, &result);
  }
  static constexpr auto decimals = &Decimal::times;
};

struct Division {
  static double reals(double left, double right) { return left / right; }
  static bool whole(std::int64_t left, std::int64_t right, std::int64_t& result) {
    if (right == -1) {
      return __builtin_sub_overflow(0, left, &result);
    }
    result = left / right;
    return false;
  }
  static Result<Decimal> decimals(const Decimal& left, const Decimal& right) {
    return left.divided_by(right, left.scale(), Rounding::half_even);
  }
};

/// The multi-stage dialect's quotient of decimals, which is exact far beyond a DOUBLE's digits.
QueryResult<Column> divide_decimals_finely(Operands operands) {
  constexpr int further_digits = 34;
  Column results(Type::decimal);
  for (std::size_t row = 0; row < operands[0]->size(); ++row) {
    if (operands[0]->is_null(row) || operands[1]->is_null(row) ||
        operands[1]->decimal(row).sign() == 0) {
      results.append_null();
      continue;
    }
    const Decimal dividend = operands[0]->decimal(row);
    const Decimal divisor = operands[1]->decimal(row);
    const int scale = std::max(dividend.scale(), 0) + further_digits +
                      static_cast<int>(divisor.to_plain_string().size());
    const Result<Decimal> quotient = dividend.divided_by(divisor, scale, Rounding::half_even);
    if (!quotient) {
      return execution_error(quotient.error().message);
    }
    results.append_decimal(quotient->stripped());
  }
  return results;
}

struct Remainder {
  static double reals(double left, double right) { return std::fmod(left, right); }
  static bool whole(std::int64_t left, std::int64_t right, std::int64_t& result) {
    result = right == -1 ? 0 : left % right;
    return false;
  }
};

template <class Operation>
QueryResult<Column> compute_reals(Operands operands) {
  std::vector<double> results(operands[0]->reals().begin(), operands[0]->reals().end());
  for (const Column* operand : operands.subspan(1)) {
    std::ranges::transform(results, operand->reals(), results.begin(), Operation::reals);
  }
  return Column::of_reals(Type::float64, std::move(results));
}

template <class Operation>
QueryResult<Column> compute_integers(Operands operands) {
  std::vector<std::int64_t> results(operands[0]->integers().begin(), operands[0]->integers().end());
  for (const Column* operand : operands.subspan(1)) {
    for (std::size_t row = 0; row < results.size(); ++row) {
      if (Operation::integers(results[row], operand->integer(row), results[row]) &&
          !operand->is_null(row) && !operands[0]->is_null(row)) {
        return execution_error("The result of an integer operation does not fit a LONG");
      }
    }
  }
  return Column::of_integers(Type::int64, std::move(results));
}

template <class Operation>
QueryResult<Column> compute_decimals(Operands operands) {
  Column results(Type::decimal);
  for (std::size_t row = 0; row < operands[0]->size(); ++row) {
    if (std::ranges::any_of(operands, [row](const Column* in) { return in->is_null(row); })) {
      results.append_null();
      continue;
    }
    Result<Decimal> result = operands[0]->decimal(row);
    for (const Column* operand : operands.subspan(1)) {
      result = std::invoke(Operation::decimals, *result, operand->decimal(row));
      if (!result) {
        return execution_error(result.error().message);
      }
    }
    results.append_decimal(*result);
  }
  return results;
}

template <class Operation>
QueryResult<Column> compute_sql_integers(Operands operands, Type type) {
  Column results(type);
  results.reserve(operands[0]->size());
  for (std::size_t row = 0; row < operands[0]->size(); ++row) {
    const std::int64_t left = operands[0]->integer(row);
    const std::int64_t right = operands[1]->integer(row);
    std::int64_t result = 0;
    bool overflows = false;
    bool is_null = operands[0]->is_null(row) || operands[1]->is_null(row);
    if constexpr (requires { &Operation::whole; }) {
      is_null = is_null || right == 0;
      overflows = !is_null && Operation::whole(left, right, result);
    } else {
      overflows = Operation::integers(left, right, result);
    }
    if (is_null) {
      results.append_null();
    } else if (overflows || (type == Type::int32 && !std::in_range<std::int32_t>(result))) {
      return execution_error(fmt::format("The result of an operation on {} and {} does not fit {}",
                                         left, right, to_string(type)));
    } else {
      results.append_integer(result);
    }
  }
  return results;
}

Evaluator compute_as(Type type, std::vector<Evaluator> operands, Evaluator::Kernel kernel) {
  for (Evaluator& operand : operands) {
    operand = cast_to(std::move(operand), type);
  }
  return Evaluator::apply(type, std::move(operands), std::move(kernel));
}

/// A server begins a sum or product of decimals with its literals as one DOUBLE, such as 1.0, whose
/// digits then show in the result. The multi-stage dialect does the same wherever it computes.
template <class Operation>
void gather_literals(Call& call) {
  if (!call.semantics.is_server() && !call.semantics.sql_integers) {
    return;
  }
  double gathered = Operation::identity;
  std::erase_if(call.operands, [&](const Evaluator& operand) {
    const Evaluator real = cast_to(operand, Type::float64);
    const Value* value = operand.type() == Type::decimal ? nullptr : real.constant_value();
    if (value == nullptr || value->is_null()) {
      return false;
    }
    gathered = Operation::reals(gathered, value->as_real());
    return true;
  });
  call.operands.push_back(Evaluator::constant(Value::float64(gathered)));
}

template <class Operation>
QueryResult<Evaluator> bind_arithmetic(Call call) {
  const auto count_of = [&](Type type) {
    return static_cast<std::size_t>(std::ranges::count(call.operands, type, &Evaluator::type));
  };
  if (count_of(Type::bytes) > 0) {
    return validation_error(fmt::format("Function {} does not take BYTES", call.name));
  }
  if (call.semantics.sql_integers && call.operands.size() == 2 &&
      count_of(Type::int32) + count_of(Type::int64) == 2) {
    const Type type = count_of(Type::int64) > 0 ? Type::int64 : Type::int32;
    return Evaluator::apply(type, std::move(call.operands), [type](Operands operands) {
      return compute_sql_integers<Operation>(operands, type);
    });
  }
  if constexpr (requires { &Operation::decimals; }) {
    if (count_of(Type::decimal) > 0) {
      if constexpr (requires { Operation::identity; }) {
        gather_literals<Operation>(call);
      }
      if (std::same_as<Operation, Division> && call.semantics.sql_integers) {
        return compute_as(Type::decimal, std::move(call.operands), divide_decimals_finely);
      }
      return compute_as(Type::decimal, std::move(call.operands), compute_decimals<Operation>);
    }
  }
  if constexpr (requires { &Operation::integers; }) {
    if (call.semantics.integer_arithmetic &&
        count_of(Type::int32) + count_of(Type::int64) == call.operands.size()) {
      return compute_as(Type::int64, std::move(call.operands), compute_integers<Operation>);
    }
  }
  return compute_as(Type::float64, std::move(call.operands), compute_reals<Operation>);
}

}  // namespace

std::span<const Function> arithmetic_functions() {
  static constexpr Function functions[] = {
      {"plus", 2, any_number, bind_arithmetic<Addition>, false, "(x, y, ..) `x + y`"},
      {"add", 2, any_number, bind_arithmetic<Addition>, false, "(x, y, ..)"},
      {"minus", 2, 2, bind_arithmetic<Subtraction>, false, "(x, y) `x - y`"},
      {"sub", 2, 2, bind_arithmetic<Subtraction>, false, "(x, y)"},
      {"times", 2, any_number, bind_arithmetic<Multiplication>, false, "(x, y, ..) `x * y`"},
      {"mult", 2, any_number, bind_arithmetic<Multiplication>, false, "(x, y, ..)"},
      {"divide", 2, 2, bind_arithmetic<Division>, false, "(x, y) `x / y`"},
      {"div", 2, 2, bind_arithmetic<Division>, false, "(x, y)"},
      {"mod", 2, 2, bind_arithmetic<Remainder>, false, "(x, y) `x % y`, with the sign of x."},
  };
  return functions;
}

}  // namespace cuvee
