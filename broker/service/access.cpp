#include "broker/service/access.h"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <absl/strings/strip.h>

#include <algorithm>

#include "broker/base/text.h"
#include "broker/engine/system_tables.h"

namespace cuvee {
namespace {

/// Every spelling of one table comes to the same key, so none slips past an exclusion.
std::string access_key(std::string_view table) {
  const std::string lower = to_lower(table);
  absl::string_view key = absl::StripPrefix(lower, "default.");
  if (!absl::ConsumeSuffix(&key, "_offline")) {
    absl::ConsumeSuffix(&key, "_realtime");
  }
  return std::string(key);
}

/// Compares in a time that does not depend on where the first difference lies.
bool same_secret(std::string_view given, std::string_view known) {
  std::size_t difference = given.size() ^ known.size();
  for (std::size_t at = 0; at < given.size(); ++at) {
    difference |= static_cast<unsigned char>(given[at] ^ known[at % known.size()]);
  }
  return difference == 0;
}

}  // namespace

bool Principal::is_barred_from(std::string_view table) const {
  const std::string key = access_key(table);
  return std::ranges::any_of(excluded_tables,
                             [&](const std::string& listed) { return access_key(listed) == key; });
}

bool Principal::may_read(std::string_view table) const {
  // A grant is exact, because two tables can differ in case alone.
  const auto grants = [&](const std::string& listed) {
    return table == listed || table == listed + "_OFFLINE" || table == listed + "_REALTIME";
  };
  return (tables.empty() || std::ranges::any_of(tables, grants)) && !is_barred_from(table);
}

bool Principal::may_query(std::string_view table) const {
  // A system table needs no grant: it shows only the tables that have one.
  return SystemTables::schema_of(table) ? !is_barred_from(table) : may_read(table);
}

const Principal* AccessRules::authenticate(std::string_view authorization) const {
  static const Principal anybody;
  if (!is_required) {
    return &anybody;
  }
  const absl::string_view scheme = "Basic ";
  const absl::string_view header = to_absl(authorization);
  std::string credentials;
  if (!absl::StartsWithIgnoreCase(header, scheme) ||
      !absl::Base64Unescape(header.substr(scheme.size()), &credentials)) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(principals, [&](const Principal& principal) {
    return same_secret(credentials, principal.name + ":" + principal.password);
  });
  return found == principals.end() ? nullptr : &*found;
}

}  // namespace cuvee
