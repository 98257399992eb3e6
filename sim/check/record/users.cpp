#include "sim/check/record/users.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"

namespace cuvee::sim::check {
namespace {

constexpr std::string_view basic_scheme = "Basic ";

/// An exclusion holds for both halves of a table, in any case, with or without "default.".
std::string excluded_form(std::string_view table) {
  const std::string upper = to_upper(table);
  return std::string(raw_table_name(database_of(upper) == "DEFAULT" ? without_database(upper)
                                                                    : std::string_view(upper)));
}

}  // namespace

std::string User::authorization() const {
  return std::string(basic_scheme) + absl::Base64Escape(name + ":" + password);
}

bool User::may_read(std::string_view table) const {
  const bool is_granted = granted.empty() || database_of(table) == "system" ||
                          std::ranges::count(granted, table) > 0 ||
                          std::ranges::count(granted, raw_table_name(table)) > 0;
  return is_granted && std::ranges::count(excluded, excluded_form(table), excluded_form) == 0;
}

Permission User::permission_for(std::span<const TableMention> tables) const {
  Permission least = Permission::granted;
  for (const TableMention& table : is_restricted() ? tables : tables.first(0)) {
    const auto readable = std::ranges::count_if(
        table.spellings, [this](const std::string& spelling) { return may_read(spelling); });
    if (readable == 0 && !table.spellings.empty()) {
      return Permission::denied;
    }
    if (readable == 0 || readable < std::ssize(table.spellings)) {
      least = Permission::unknown;
    }
  }
  return least;
}

std::vector<User> users_of(const BrokerSettings& settings) {
  std::vector<User> users;
  if (!settings.text(access_class_key).ends_with(".BasicAuthAccessControlFactory")) {
    return users;
  }
  for (const std::string& name : settings.list(principals_key)) {
    const auto key = [&](std::string_view part) {
      return fmt::format("{}.{}.{}", principals_key, name, part);
    };
    const auto tables = [&](std::string_view part) {
      return settings.text(key(part)) == "*" ? std::vector<std::string>()
                                             : settings.list(key(part));
    };
    users.push_back(
        {name, settings.text(key("password")), tables("tables"), tables("excludeTables")});
  }
  return users;
}

std::optional<User> identify(const BrokerSettings& settings, std::string_view authorization) {
  std::vector<User> users = users_of(settings);
  if (users.empty()) {
    return User{.name = "anybody"};
  }
  authorization = trim(authorization);
  std::string credentials;
  if (!equals_ignoring_case(authorization.substr(0, basic_scheme.size()), basic_scheme) ||
      !absl::Base64Unescape(to_absl(authorization.substr(basic_scheme.size())), &credentials)) {
    return std::nullopt;
  }
  for (User& user : users) {
    if (credentials == user.name + ":" + user.password) {
      return std::move(user);
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim::check
