#include <algorithm>
#include <compare>
#include <limits>

#include "broker/compute/cast.h"
#include "broker/compute/functions/functions.h"

// Comparisons as values, between any expressions. The comparisons of a filter are in filter.cpp.

namespace cuvee {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "it must hold any LONG exactly");

/// Casts what is needed for every operand to be text of one kind, a decimal, or a machine number.
std::vector<Evaluator> make_comparable(std::vector<Evaluator> operands, DefaultZone zone) {
  const auto has = [&](Type type) {
    return std::ranges::find(operands, type, &Evaluator::type) != operands.end();
  };
  std::optional<Type> for_all;
  if (has(Type::bytes) || has(Type::decimal)) {
    for_all = has(Type::bytes) ? Type::bytes : Type::decimal;
  }
  const auto number = std::ranges::find_if(
      operands, [&](Type type) { return !is_character_type(type) && type != Type::unknown; },
      &Evaluator::type);
  const Type for_text = number == operands.end() ? Type::string : number->type();
  for (Evaluator& operand : operands) {
    if (for_all || is_character_type(operand.type()) || operand.type() == Type::unknown) {
      operand = cast_to(std::move(operand), for_all.value_or(for_text), zone);
    }
  }
  return operands;
}

long double exact_number(const Column& column, std::size_t row) {
  return column.storage() == Storage::integer ? static_cast<long double>(column.integer(row))
                                              : column.real(row);
}

/// A null, like a NaN, is in no order with anything.
std::partial_ordering order_cells(const Column& left, std::size_t row, const Column& right,
                                  std::size_t right_row) {
  if (left.is_null(row) || right.is_null(right_row)) {
    return std::partial_ordering::unordered;
  }
  if (left.storage() == Storage::text) {
    return compare_texts(left.type(), left.text(row), right.text(right_row)) <=> 0;
  }
  return exact_number(left, row) <=> exact_number(right, right_row);
}

std::partial_ordering order_cells(const Column& left, const Column& right, std::size_t row) {
  return order_cells(left, row, right, row);
}

template <class Holds>
QueryResult<Evaluator> bind_binary_comparison(Call call) {
  return Evaluator::apply(
      Type::boolean, make_comparable(std::move(call.operands), call.semantics.zone),
      [](Operands in) {
        return test_rows(in[0]->size(), [&](std::size_t row) {
          const std::partial_ordering order = order_cells(*in[0], *in[1], row);
          if (order == std::partial_ordering::unordered) {
            return std::same_as<Holds, std::not_equal_to<>>;
          }
          return Holds{}(static_cast<int>(order > 0) - static_cast<int>(order < 0), 0);
        });
      });
}

QueryResult<Evaluator> bind_between(Call call) {
  const auto kernel = [](Operands in) {
    return null_unless(false, in, test_rows(in[0]->size(), [&](std::size_t row) {
                         return in[0]->is_null(row) ||
                                ((in[1]->is_null(row) || order_cells(*in[0], *in[1], row) >= 0) &&
                                 (in[2]->is_null(row) || order_cells(*in[0], *in[2], row) <= 0));
                       }));
  };
  return Evaluator::apply(Type::boolean,
                          make_comparable(std::move(call.operands), call.semantics.zone), kernel,
                          Evaluator::Nulls::by_kernel);
}

template <bool Found>
QueryResult<Evaluator> bind_membership(Call call) {
  // Literals stay one row each, or a long list would take a whole column for every item.
  std::vector<Evaluator> operands;
  std::vector<Column> literals;
  for (Evaluator& operand : make_comparable(std::move(call.operands), call.semantics.zone)) {
    const Value* value = operand.constant_value();
    if (value != nullptr && !value->is_null() && !operands.empty()) {
      literals.push_back(Column::repeat(*value, 1));
    } else {
      operands.push_back(std::move(operand));
    }
  }
  // A NaN equals nothing, and has no place in an order.
  std::erase_if(literals, [](const Column& item) { return order_cells(item, item, 0) != 0; });
  std::ranges::sort(literals, [](const Column& left, const Column& right) {
    return order_cells(left, right, 0) < 0;
  });
  auto kernel = [literals = std::move(literals)](Operands in) {
    const auto holds = [&](std::size_t row) {
      const auto order_to = [&](const Column& item) { return order_cells(*in[0], row, item, 0); };
      const auto nearest = std::ranges::partition_point(
          literals, [&](const Column& item) { return order_to(item) > 0; });
      const auto is_cell = [&](const Column* item) { return order_cells(*in[0], *item, row) == 0; };
      return Found == ((nearest != literals.end() && order_to(*nearest) == 0) ||
                       std::ranges::any_of(in.subspan(1), is_cell));
    };
    return null_unless(Found, in, test_rows(in[0]->size(), holds));
  };
  return Evaluator::apply(Type::boolean, std::move(operands), std::move(kernel),
                          Evaluator::Nulls::by_kernel);
}

}  // namespace

std::span<const Function> comparison_functions() {
  static constexpr Function functions[] = {
      {"equals", 2, 2, bind_binary_comparison<std::equal_to<>>, false, "(x, y) `x = y`"},
      {"notequals", 2, 2, bind_binary_comparison<std::not_equal_to<>>, false, "(x, y) `x <> y`"},
      {"lessthan", 2, 2, bind_binary_comparison<std::less<>>, false, "(x, y) `x < y`"},
      {"lessthanorequal", 2, 2, bind_binary_comparison<std::less_equal<>>, false,
       "(x, y) `x <= y`"},
      {"greaterthan", 2, 2, bind_binary_comparison<std::greater<>>, false, "(x, y) `x > y`"},
      {"greaterthanorequal", 2, 2, bind_binary_comparison<std::greater_equal<>>, false,
       "(x, y) `x >= y`"},
      {"between", 3, 3, bind_between, false, "(x, low, high) `x BETWEEN low AND high`"},
      {"in", 2, any_number, bind_membership<true>, false, "(x, y, ..) `x IN (y, ..)`"},
      {"notin", 2, any_number, bind_membership<false>, false, "(x, y, ..) `x NOT IN (y, ..)`"},
  };
  return functions;
}

}  // namespace cuvee
