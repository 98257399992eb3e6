#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/helix/table_name.h"
#include "broker/runtime/scope.h"
#include "broker/scatter/cancel_receipts.h"
#include "broker/sql/options.h"

namespace cuvee {

/// A table's name to the access rules. It has the type with which the request has `written` it,
/// since a grant may name one half of a table, as in Pinot.
[[nodiscard]] inline std::string access_name(const std::string& table, std::string_view written) {
  const std::optional<TableType> half = table_type_of(written);
  return half ? with_table_type(table, *half) : table;
}

/// A query as those who list, cancel and count queries see it, whatever its dialect.
struct RunningQuery {
  std::int64_t id = 0;
  std::string sql;
  std::optional<std::string> client_id;
  std::optional<std::string> application;
  /// What the request calls its database, and what the cluster calls it. They can differ in case.
  /// `database` is empty until it has been parsed.
  std::string database_asked;
  std::string database;
  std::set<std::string> tables;  ///< The admitted tables, with their database.
  /// The names under which the access rules let it in: halves and system tables too.
  std::set<std::string> access_names;
  std::set<std::string> quotas_met;  ///< A table that is read twice counts once.

  Scope* work = nullptr;
  bool is_cancelled = false;
  std::shared_ptr<CancelReceipts> receipts = std::make_shared<CancelReceipts>();

  /// Notes what the parsed query says of itself. `header` is the Database header.
  void describe(const std::string& header, const QueryOptions& options) {
    client_id = find_value(options, "clientQueryId");
    application = find_value(options, "applicationName");
    database_asked = header.empty() ? find_value(options, "database").value_or("") : header;
    database = database_asked.empty() ? std::string(default_database) : database_asked;
  }

  /// Whether it is of the database in a Database header. Any query is, if that is empty.
  [[nodiscard]] bool is_in(std::string_view header) const {
    return header.empty() || header == database || header == database_asked ||
           (database == default_database && equals_ignoring_case(header, default_database));
  }
};

/// By id, and so oldest first.
using RunningQueries = std::map<std::int64_t, RunningQuery*>;

}  // namespace cuvee
