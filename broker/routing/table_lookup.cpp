#include "broker/routing/table_lookup.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"

namespace cuvee {
namespace {

template <class T>
std::shared_ptr<const T> find_named(const SharedMap<T>& map, std::string_view name, NameCase how) {
  return how == NameCase::exact ? map.find(name) : map.find_ignoring_case(name);
}

std::optional<NamedTable> find_table(const ClusterSnapshot& cluster, const std::string& name,
                                     NameCase how) {
  if (const auto logical = find_named(cluster.logical_tables, name, how)) {
    return NamedTable{.name = logical->name, .logical = logical};
  }
  if (const TableSnapshotPtr half = find_named(cluster.tables, name, how)) {
    return NamedTable{.name = std::string(raw_table_name(half->name)), .physical = {half}};
  }
  if (table_type_of(name)) {
    return std::nullopt;
  }
  std::optional<NamedTable> table;
  for (const TableType type : {TableType::offline, TableType::realtime}) {
    // The second half must have the very name of the first.
    const TableSnapshotPtr half =
        table ? cluster.tables.find(with_table_type(table->name, type))
              : find_named(cluster.tables, with_table_type(name, type), how);
    if (half) {
      if (!table) {
        table = NamedTable{.name = std::string(raw_table_name(half->name))};
      }
      table->physical.push_back(half);
    }
  }
  return table;
}

/// Case is ignored only where that leads into no other database: `shop` and `Shop` may both exist.
bool leaves_database(const ClusterSnapshot& cluster, std::string_view database,
                     const NamedTable& found) {
  const auto is_in_it = [&](const auto& entry) { return database_of(entry.first) == database; };
  return database_of(found.name) != database &&
         (std::ranges::any_of(cluster.tables.all(), is_in_it) ||
          std::ranges::any_of(cluster.logical_tables.all(), is_in_it));
}

QueryStatus check_database_option(const TableReference& reference, std::string_view database) {
  const std::optional<std::string>& wanted = reference.option_database;
  if (!wanted || *wanted == database ||
      (reference.name_case == NameCase::ignored && equals_ignoring_case(*wanted, database))) {
    return {};
  }
  return named_error(
      ErrorCode::query_validation,
      fmt::format("The option database='{}' does not choose the database of a single-stage query, "
                  "and this one would read database '{}'. Use the Database header or a table "
                  "prefix instead",
                  *wanted, database));
}

}  // namespace

QueryResult<NamedTable> look_up_table(const ClusterSnapshot& cluster,
                                      const TableReference& reference) {
  const Result<std::string> name =
      qualify_table_name(reference.name, reference.header_database, reference.name_case);
  if (!name) {
    return named_error(ErrorCode::query_validation, name.error().message);
  }
  CUVEE_TRY(check_database_option(reference, database_of(*name)));
  std::optional<NamedTable> table = find_table(cluster, *name, NameCase::exact);
  if (!table && reference.name_case == NameCase::ignored) {
    table = find_table(cluster, *name, NameCase::ignored);
  }
  const std::string& header = reference.header_database;
  if (table && leaves_database(cluster, header.empty() ? database_of(*name) : header, *table)) {
    table.reset();
  }
  return std::move(table).value_or(NamedTable{.name = std::string(raw_table_name(*name))});
}

}  // namespace cuvee
