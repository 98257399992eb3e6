#include "broker/compute/cast.h"

#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "broker/base/text.h"
#include "broker/compute/functions/functions.h"

namespace cuvee {
namespace {

/// Rounds toward zero as Java's cast does: the result saturates, and NaN becomes 0.
template <class Integer>
std::int64_t truncate_real(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) {
    return 0;
  }
  if (value >= static_cast<double>(Limits::max())) {
    return Limits::max();
  }
  return value <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<Integer>(value);
}

Value integer_from_number(const Value& number, Type to) {
  if (to == Type::boolean) {
    return Value::boolean(number.to_double() != 0);
  }
  if (storage_of(number.type()) == Storage::real) {
    return Value::integer(to, to == Type::int32 ? truncate_real<std::int32_t>(number.as_real())
                                                : truncate_real<std::int64_t>(number.as_real()));
  }
  const std::int64_t whole =
      number.type() == Type::decimal ? number.as_decimal().to_int64() : number.as_integer();
  return Value::integer(to, to == Type::int32 ? static_cast<std::int32_t>(whole) : whole);
}

Result<Value> cast_scalar(const Value& value, Type to, DefaultZone zone) {
  const Type from = value.type();
  if (to == Type::string || to == Type::json) {
    return Value::text(
        to, from == Type::timestamp ? zone.format(value.as_integer()) : to_string(value));
  }
  if (from == Type::string || from == Type::json) {
    return zone.parse_value(to, value.as_text());
  }
  if (from == Type::bytes || to == Type::bytes) {
    return invalid(
        fmt::format("Cannot convert type: {} to type: {}", to_string(from), to_string(to)));
  }
  if (to == Type::decimal) {
    if (storage_of(from) == Storage::integer) {
      return Value::decimal(Decimal(value.as_integer()));
    }
    CUVEE_ASSIGN(const Decimal decimal, Decimal::parse(to_string(value)));
    return Value::decimal(decimal);
  }
  if (to == Type::float32) {
    return Value::float32(static_cast<float>(value.to_double()));
  }
  return to == Type::float64 ? Value::float64(value.to_double()) : integer_from_number(value, to);
}

QueryStatus append_cast_row(const Column& source, std::size_t row, Column& target,
                            DefaultZone zone) {
  const Column::Range slots = source.slots(row);
  std::vector<Value> elements;
  for (std::size_t slot = slots.begin; slot < slots.end; ++slot) {
    Result<Value> element = cast_scalar(source.element(slot), element_type(target.type()), zone);
    if (!element) {
      return execution_error(element.error().message);
    }
    if (!is_array(target.type())) {
      target.append(*element);
      return {};
    }
    elements.push_back(*std::move(element));
  }
  target.append(Value::array(target.type(), std::move(elements)));
  return {};
}

std::optional<Type> parse_cast_type(std::string_view name) {
  constexpr std::pair<std::string_view, Type> sql_names[] = {
      {"BOOL", Type::boolean}, {"INTEGER", Type::int32},   {"BIGINT", Type::int64},
      {"REAL", Type::float32}, {"DECIMAL", Type::decimal}, {"VARCHAR", Type::string},
      {"CHAR", Type::string},  {"VARBINARY", Type::bytes},
  };
  for (const auto& [sql_name, type] : sql_names) {
    if (equals_ignoring_case(name, sql_name)) {
      return type;
    }
  }
  const std::optional<Type> type = parse_type(name);
  return type == Type::object || type == Type::unknown ? std::nullopt : type;
}

QueryResult<Evaluator> bind_cast(Call call) {
  const Value* name = call.operands[1].constant_value();
  if (name == nullptr || name->type() != Type::string || name->is_null()) {
    return validation_error("The type of a cast must be a literal");
  }
  std::optional<Type> type = parse_cast_type(name->as_text());
  const Type from = call.operands[0].type();
  if (type && is_array(from)) {
    type = array_type(element_type(*type));
  }
  if (!type || is_array(*type) != is_array(from)) {
    return validation_error(
        fmt::format("Cannot cast type: {} to type: {}", to_string(from), name->as_text()));
  }
  // Pinot's broker drops the fraction of a literal such as '1.9'. Its servers refuse one.
  const Value* literal = call.operands[0].constant_value();
  if (literal != nullptr && !literal->is_null() && from == Type::string &&
      (type == Type::int32 || type == Type::int64) &&
      literal->as_text().find('.') != std::string::npos) {
    call.operands[0] = cast_to(std::move(call.operands[0]), Type::float64);
  }
  return cast_to(std::move(call.operands[0]), *type, call.semantics.zone);
}

}  // namespace

std::int64_t truncate_to_long(double value) { return truncate_real<std::int64_t>(value); }

bool widens_to(Type from, Type to) {
  if (is_array(from) != is_array(to)) {
    return false;
  }
  from = element_type(from);
  to = element_type(to);
  switch (from) {
    case Type::int32:
      return to == from || to == Type::int64 || to == Type::float64 || to == Type::decimal;
    case Type::int64:
      return to == from || to == Type::decimal;
    case Type::float32:
      return to == from || to == Type::float64;
    case Type::json:
      return to == from || to == Type::string;
    default:
      return to == from;
  }
}

QueryResult<Column> cast_column(const Column& column, Type to, DefaultZone zone) {
  if (widens_to(column.type(), to) && column.storage() == storage_of(to)) {
    Column same = column;
    same.relabel(to);
    return same;
  }
  if (to == Type::float64 && column.storage() == Storage::integer) {
    Column reals = Column::of_reals(to, {column.integers().begin(), column.integers().end()});
    copy_nulls(column, reals);
    return reals;
  }
  Column result(to);
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.is_null(row)) {
      result.append_null();
    } else {
      CUVEE_TRY(append_cast_row(column, row, result, zone));
    }
  }
  return result;
}

Evaluator cast_to(Evaluator operand, Type to, DefaultZone zone) {
  if (operand.type() == to) {
    return operand;
  }
  // A literal that cannot be converted is left to fail when there is a row to fail for.
  if (const Value* value = operand.constant_value()) {
    if (const QueryResult<Column> cast = cast_column(Column::repeat(*value, 1), to, zone)) {
      return Evaluator::constant(cast->value(0));
    }
  }
  return Evaluator::apply(
      to, {std::move(operand)},
      [to, zone](Operands operands) { return cast_column(*operands[0], to, zone); },
      Evaluator::Nulls::by_kernel);
}

std::span<const Function> conversion_functions() {
  static constexpr Function functions[] = {
      {"cast", 2, 2, bind_cast, true, "(x AS type) An array is cast element by element."}};
  return functions;
}

}  // namespace cuvee
