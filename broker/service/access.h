#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cuvee {

/// A user of Pinot's basic authentication.
struct Principal {
  std::string name;
  std::string password;
  /// The tables granted, without their types. An empty set grants all.
  std::set<std::string> tables;
  std::set<std::string> excluded_tables;

  /// Whether the user may read the table. `table` is spelled as the catalog spells it, with its
  /// database and with or without its type.
  [[nodiscard]] bool may_read(std::string_view table) const;
  /// Whether a query of the user's may name the table, which may be a system table too.
  [[nodiscard]] bool may_query(std::string_view table) const;
  /// Whether `excluded_tables` names the table, whatever is granted.
  [[nodiscard]] bool is_barred_from(std::string_view table) const;
};

struct AccessRules {
  bool is_required = false;
  std::vector<Principal> principals;

  /// The user that an Authorization header proves the caller to be, or null. When authentication is
  /// not required, every caller is a principal that may read all tables.
  [[nodiscard]] const Principal* authenticate(std::string_view authorization) const;
};

}  // namespace cuvee
