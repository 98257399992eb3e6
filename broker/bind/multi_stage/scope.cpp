#include "broker/bind/multi_stage/scope.h"

#include <algorithm>

#include <fmt/format.h>

#include "broker/base/text.h"
#include "broker/sql/errors.h"

namespace cuvee {
namespace {

std::string_view last_name_in(std::string_view dotted) {
  return dotted.substr(dotted.rfind('.') + 1);
}

bool is_in_table(const ScopeColumn& column, std::string_view qualifier) {
  if (qualifier.empty()) {
    return column.shown != ScopeColumn::Shown::when_qualified;
  }
  return equals_ignoring_case(column.table, qualifier) ||
         equals_ignoring_case(column.table, last_name_in(qualifier));
}

QueryError table_not_in_scope(const ast::Node& node) {
  return invalid_at(fmt::format("Table '{}' not found", node.qualifier), node.position);
}

}  // namespace

NameScope::NameScope(std::vector<ScopeColumn> columns, const NameScope* outer)
    : columns_(std::move(columns)), outer_(outer) {
  for (const ScopeColumn& column : columns_) {
    positions_.emplace(to_lower(column.name), positions_.size());
    tables_.insert(to_lower(column.table));
  }
}

QueryResult<const ScopeColumn*> NameScope::find(const ast::Node& column) const {
  const std::string table = to_lower(column.qualifier);
  bool has_table = table.empty();
  for (const NameScope* scope = this; scope != nullptr; scope = scope->outer_) {
    has_table =
        has_table || scope->tables_.contains(table) || scope->tables_.contains(last_name_in(table));
    std::vector<const ScopeColumn*> found;
    for (auto [entry, end] = scope->positions_.equal_range(to_lower(column.name)); entry != end;
         ++entry) {
      if (const ScopeColumn& named = scope->columns_[entry->second]; is_in_table(named, table)) {
        found.push_back(&named);
      }
    }
    if (found.size() > 1) {
      std::erase_if(found, [&](const ScopeColumn* one) { return one->name != column.name; });
      if (found.size() != 1) {
        return invalid_at(fmt::format("Column '{}' is ambiguous", column.name), column.position);
      }
    }
    if (!found.empty()) {
      if (found[0]->refusal) {
        return *found[0]->refusal;
      }
      return found[0];
    }
    if (has_table && !table.empty()) {
      break;
    }
  }
  if (!has_table) {
    return table_not_in_scope(column);
  }
  const std::string where =
      table.empty() ? "any table" : fmt::format("table '{}'", column.qualifier);
  return error_at(ErrorCode::unknown_column,
                  fmt::format("Column '{}' not found in {}", column.name, where), column.position);
}

QueryResult<std::vector<const ScopeColumn*>> NameScope::expand(const ast::Node& star) const {
  std::vector<const ScopeColumn*> found;
  for (const ScopeColumn& column : columns_) {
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
      columns_, [&](const ScopeColumn& column) { return column.term.expression.name == unique; });
  return found == columns_.end() ? unique : found->name;
}

}  // namespace cuvee
