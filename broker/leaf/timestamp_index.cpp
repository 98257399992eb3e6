#include "broker/leaf/timestamp_index.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/base/json_fields.h"
#include "broker/base/text.h"

namespace cuvee {
namespace {

std::string index_column_name(std::string_view column, std::string_view granularity) {
  return fmt::format("${}${}", column, to_upper(granularity));
}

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

}  // namespace

std::optional<Schema> with_timestamp_indexes(const Schema& schema,
                                             std::span<const TableConfig* const> configs) {
  std::optional<Schema> extended;
  for (const TableConfig* config : configs) {
    JsonFields sections(config->json);
    for (const Json& entry : sections.at("fieldConfigList")) {
      JsonFields fields(entry);
      const std::string column = fields.text("name");
      for (const std::string& granularity : fields.texts("timestampConfig.granularities")) {
        const std::string name = index_column_name(column, granularity);
        if (!extended) {
          extended = schema;
        }
        if (schema.find(column) != nullptr && extended->find(name) == nullptr) {
          extended->fields.push_back({.name = name, .type = Type::timestamp});
        }
      }
    }
  }
  return extended;
}

void use_timestamp_indexes(BoundQuery& query, const Schema& schema) {
  if (schema.fields.empty() || !schema.fields.back().name.starts_with('$')) {
    return;
  }
  const auto visit = [&](const Expression& expression) {
    add_indexed_columns(expression, schema, query.source);
  };
  std::ranges::for_each(query.select, visit);
  std::ranges::for_each(query.keys, visit);
  std::ranges::for_each(query.aggregates, visit);
  std::ranges::for_each(query.order_by, visit, &SortKey::expression);
  if (query.where) {
    visit(*query.where);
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
