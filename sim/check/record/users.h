#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/check/record/table_mentions.h"

namespace cuvee::sim::check {

inline constexpr std::string_view access_class_key = "pinot.broker.access.control.class";
inline constexpr std::string_view principals_key = "pinot.broker.access.control.principals";
inline constexpr std::string_view trusted_remotes_key = "cuvee.cancel.trusted.remotes";

/// What the rules say of a request. It is `unknown` if that depends on how far behind the broker
/// is, or on a name that the checker cannot follow.
enum class Permission { denied, unknown, granted };

/// A principal of basic authentication. With no grant and no exclusion, it may read every table.
struct User {
  std::string name;
  std::string password;
  std::vector<std::string> granted = {};
  std::vector<std::string> excluded = {};

  /// The value of an Authorization header that proves a caller to be this user.
  [[nodiscard]] std::string authorization() const;
  [[nodiscard]] bool is_restricted() const { return !granted.empty() || !excluded.empty(); }
  /// `table` is spelt as in the catalog, with or without a type.
  [[nodiscard]] bool may_read(std::string_view table) const;
  /// A request is granted only if each of its tables is.
  [[nodiscard]] Permission permission_for(std::span<const TableMention> tables) const;
};

/// The users that a broker's settings name. Empty if the broker asks for no password.
[[nodiscard]] std::vector<User> users_of(const BrokerSettings& settings);

/// The user that a broker must take a caller for, or nothing if it must answer 401.
[[nodiscard]] std::optional<User> identify(const BrokerSettings& settings,
                                           std::string_view authorization);

}  // namespace cuvee::sim::check
