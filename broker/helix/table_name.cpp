#include "broker/helix/table_name.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"

namespace cuvee {

std::string_view to_string(TableType type) {
  return type == TableType::offline ? "OFFLINE" : "REALTIME";
}

std::optional<TableType> parse_table_type(std::string_view text) {
  for (const TableType type : {TableType::offline, TableType::realtime}) {
    if (equals_ignoring_case(text, to_string(type))) {
      return type;
    }
  }
  return std::nullopt;
}

std::optional<TableType> table_type_of(std::string_view name) {
  if (name.ends_with("_OFFLINE")) {
    return TableType::offline;
  }
  if (name.ends_with("_REALTIME")) {
    return TableType::realtime;
  }
  return std::nullopt;
}

std::string_view raw_table_name(std::string_view name) {
  return table_type_of(name) ? name.substr(0, name.rfind('_')) : name;
}

std::string with_table_type(std::string_view name, TableType type) {
  return fmt::format("{}_{}", raw_table_name(name), to_string(type));
}

std::string_view database_of(std::string_view name) {
  const std::size_t dot = name.find('.');
  return dot == std::string_view::npos ? default_database : name.substr(0, dot);
}

std::string_view without_database(std::string_view name) {
  const std::size_t dot = name.find('.');
  return dot == std::string_view::npos ? name : name.substr(dot + 1);
}

Result<std::string> qualify_table_name(std::string_view name, std::string_view header,
                                       NameCase name_case) {
  const auto dots = std::ranges::count(name, '.');
  if (name.empty()) {
    return invalid("'tableName' cannot be null or empty");
  }
  if (dots > 1) {
    return invalid(
        fmt::format("Table name: '{}' containing more than one '.' is not allowed", name));
  }
  if (name.starts_with('.') || name.ends_with('.')) {
    return invalid(fmt::format("Invalid table name '{}'", name));
  }
  if (header.find('.') != std::string_view::npos) {
    return invalid(fmt::format("Database name '{}' from header cannot contain '.'", header));
  }
  const std::string_view database = dots == 1 || header.empty() ? database_of(name) : header;
  const bool agree =
      name_case == NameCase::exact ? database == header : equals_ignoring_case(database, header);
  if (!header.empty() && !agree) {
    return invalid(fmt::format(
        "Database name '{}' from table prefix does not match database name '{}' from header",
        database, header));
  }
  if (equals_ignoring_case(database, default_database)) {
    return std::string(without_database(name));
  }
  return fmt::format("{}.{}", database, without_database(name));
}

}  // namespace cuvee
