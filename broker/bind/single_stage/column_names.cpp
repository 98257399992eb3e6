#include "broker/bind/single_stage/columns.h"

#include <optional>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "broker/base/containers.h"
#include "broker/compute/aggregates/aggregate.h"

namespace cuvee {
namespace {

/// Pinot moves a constant out of an aggregate over one column, and names the result after the new
/// form: SUM(a * 2) is mult(sum(a),'2').
std::optional<std::string> name_with_constant_outside(const Expression& call) {
  const std::string& aggregate = call.name;
  if (!call.is_function() || call.operands.size() != 1 || call.operands[0].operands.size() != 2 ||
      (aggregate != "sum" && aggregate != "avg" && aggregate != "min" && aggregate != "max")) {
    return std::nullopt;
  }
  const Expression& inner = call.operands[0];
  const bool constant_first = inner.operands[0].is_literal();
  const Expression& constant = inner.operands[constant_first ? 0 : 1];
  const Expression& column = inner.operands[constant_first ? 1 : 0];
  if (!column.is_identifier() || !constant.is_literal() || constant.value.is_null() ||
      !is_numeric(constant.value.type())) {
    return std::nullopt;
  }
  const auto over_column = [&](bool reversed) {
    const std::string opposite =
        aggregate == "min" ? "max" : (aggregate == "max" ? "min" : aggregate);
    return fmt::format("{}({})", reversed ? opposite : aggregate, column.name);
  };
  const std::string literal = to_string(constant);
  const std::string term =
      aggregate == "sum" ? fmt::format("mult({},count({}))", literal, column.name) : literal;
  if (inner.is_call(Op::times, "mult")) {
    return fmt::format("mult({},{})", over_column(constant.value.to_double() < 0), literal);
  }
  if (inner.is_call(Op::plus, "add")) {
    return fmt::format("add({},{})", over_column(false), term);
  }
  if (inner.is_call(Op::minus, "sub")) {
    return constant_first ? fmt::format("sub({},{})", term, over_column(true))
                          : fmt::format("sub({},{})", over_column(false), term);
  }
  return std::nullopt;
}

}  // namespace

std::string default_column_name(const Expression& selected, bool reads_table) {
  const Type type = selected.value.type();
  if (type == Type::bytes) {
    return "X" + to_string(selected);
  }
  if (type == Type::string_array) {
    const auto texts = transformed(selected.value.elements(), &Value::as_text);
    return fmt::format("['{}']", fmt::join(texts, "', '"));
  }
  if (!reads_table && type != Type::string) {
    return to_string(selected.value);
  }
  return name_with_constant_outside(selected).value_or(
      is_aggregate(selected) ? aggregate_column_name(selected) : to_string(selected));
}

}  // namespace cuvee
