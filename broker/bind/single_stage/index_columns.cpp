#include "broker/bind/single_stage/columns.h"

#include <fmt/format.h>

#include "broker/base/text.h"

namespace cuvee {
namespace {

/// The call that a name such as `$ts$DAY` stands for.
std::optional<Expression> truncation_named(std::string_view name) {
  const std::size_t last = name.rfind('$');
  if (!name.starts_with('$') || last == 0) {
    return std::nullopt;
  }
  return Expression::call("datetrunc",
                          {Expression::text(name.substr(last + 1)),
                           Expression::identifier(std::string(name.substr(1, last - 1)))});
}

bool is_indexed_truncation(const Expression& call, const Schema& schema) {
  const std::vector<Expression>& operands = call.operands;
  return call.is_call("datetrunc") && operands[0].is_literal() && operands[1].is_identifier() &&
         (operands.size() == 2 ||
          (operands.size() == 3 &&
           equals_ignoring_case(to_string(operands[2].value), "MILLISECONDS"))) &&
         schema.find(index_column_name(operands[1].name, to_string(operands[0].value))) != nullptr;
}

}  // namespace

std::string index_column_name(std::string_view column, std::string_view granularity) {
  return fmt::format("${}${}", column, to_upper(granularity));
}

void add_indexed_columns(const Expression& expression, const Schema& schema, Layout& source) {
  if (is_indexed_truncation(expression, schema) && !source.find(expression)) {
    source.add(expression, Type::timestamp);
  }
  if (const auto call =
          expression.is_identifier() ? truncation_named(expression.name) : std::nullopt) {
    const Field* field = schema.find(call->operands[1].name);
    if (field != nullptr && !source.find(call->operands[1])) {
      source.add(call->operands[1], field->type);
    }
  }
  for (const Expression& operand : expression.operands) {
    add_indexed_columns(operand, schema, source);
  }
}

std::optional<Expression> indexed_truncation(const Expression& column, const Layout& source) {
  if (column.is_function()) {
    return column;
  }
  std::optional<Expression> call = truncation_named(column.name);
  return call && source.find(call->operands[1]) ? call : std::nullopt;
}

}  // namespace cuvee
