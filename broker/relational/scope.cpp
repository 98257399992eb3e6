#include "broker/relational/scope.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/protocol/text.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

bool is_in_table(const ScopeColumn& column, std::string_view qualifier) {
  if (qualifier.empty()) {
    return column.shown != ScopeColumn::Shown::when_qualified;
  }
  return equals_ignoring_case(column.table, qualifier) ||
         equals_ignoring_case(column.table, qualifier.substr(qualifier.rfind('.') + 1));
}

QueryError table_not_in_scope(const ast::Node& node) {
  return invalid_at(fmt::format("Table '{}' not found", node.qualifier), node.position);
}

}  // namespace

QueryResult<const ScopeColumn*> NameScope::find(const ast::Node& column) const {
  bool has_table = column.qualifier.empty();
  for (const NameScope* scope = this; scope != nullptr; scope = scope->outer) {
    std::vector<const ScopeColumn*> found;
    for (const ScopeColumn& candidate : scope->columns) {
      if (is_in_table(candidate, column.qualifier)) {
        has_table = true;
        if (equals_ignoring_case(candidate.name, column.name)) {
          found.push_back(&candidate);
        }
      }
    }
    if (found.size() > 1) {
      std::erase_if(found, [&](const ScopeColumn* one) { return one->name != column.name; });
      if (found.size() != 1) {
        return invalid_at(fmt::format("Column '{}' is ambiguous", column.name), column.position);
      }
    }
    if (!found.empty()) {
      return found[0];
    }
    if (has_table && !column.qualifier.empty()) {
      break;
    }
  }
  if (!has_table) {
    return table_not_in_scope(column);
  }
  return named_error(
      ErrorCode::unknown_column,
      fmt::format(
          "Column '{}' not found in {} at line {}, column {}", column.name,
          column.qualifier.empty() ? "any table" : fmt::format("table '{}'", column.qualifier),
          column.position.line, column.position.column));
}

QueryResult<std::vector<const ScopeColumn*>> NameScope::expand(const ast::Node& star) const {
  std::vector<const ScopeColumn*> found;
  for (const ScopeColumn& column : columns) {
    if (column.shown != ScopeColumn::Shown::when_named && is_in_table(column, star.qualifier)) {
      found.push_back(&column);
    }
  }
  if (found.empty()) {
    return star.qualifier.empty() ? invalid_at("SELECT * needs a table", star.position)
                                  : table_not_in_scope(star);
  }
  return found;
}

std::string NameScope::written_name(const std::string& unique) const {
  const auto found = std::ranges::find_if(
      columns, [&](const ScopeColumn& column) { return column.term.expression.name == unique; });
  return found == columns.end() ? unique : found->name;
}

}  // namespace cuvee
