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
  std::set<std::string> tables;  ///< Without types. Empty allows all.
  std::set<std::string> excluded_tables;

  /// `table` is spelled as the catalog spells it, with its database and with or without its type.
  [[nodiscard]] bool may_read(std::string_view table) const;
  /// By `excluded_tables` alone.
  [[nodiscard]] bool is_barred_from(std::string_view table) const;
};

struct AccessRules {
  bool is_required = false;
  std::vector<Principal> principals;

  /// Whom an Authorization header proves the caller to be; null if nobody. When authentication is
  /// not required, every caller is a principal that may read all.
  [[nodiscard]] const Principal* authenticate(std::string_view authorization) const;
};

}  // namespace cuvee
