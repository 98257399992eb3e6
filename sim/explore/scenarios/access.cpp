#include "sim/explore/scenarios/access.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "broker/base/text.h"
#include "sim/check/record/users.h"
#include "sim/federation/declarations.h"

namespace cuvee::sim {
namespace {

using check::User;

std::vector<std::string> names_to_grant(const ShadowState& shadow) {
  std::set<std::string> names;
  for (const ShadowState::Table& table : shadow.tables) {
    names.emplace(raw_table_name(table.name));
  }
  for (const ShadowState::Logical& logical : shadow.logical_tables) {
    names.insert(logical.name);
  }
  return {names.begin(), names.end()};
}

/// Most entries are a table's exact name. The others are near it: some of those still hold for the
/// table or one half of it, and some must not.
std::string draw_table_list(const std::vector<std::string>& names, Dice& dice) {
  std::vector<std::string> entries = dice.some_of(names, 50);
  for (std::string& entry : entries) {
    entry = dice.percent(65)
                ? entry
                : dice.one_of({entry + "_OFFLINE", entry + "_OFFLINE", entry + "_REALTIME",
                               to_upper(entry), "default." + std::string(without_database(entry)),
                               std::string(without_database(entry)),
                               entry.substr(0, entry.size() - 1)});
  }
  if (dice.percent(25)) {
    entries.emplace_back(dice.one_of({"system.segments", "system.clusters", "SYSTEM.ONE"}));
  }
  return entries.empty() ? "*" : fmt::to_string(fmt::join(entries, dice.one_of({",", ", "})));
}

void draw_users(Settings& config, const std::vector<std::string>& tables, Dice& dice) {
  std::vector<std::string> users = dice.some_of<std::string>({"clerk", "guest"}, 60);
  users.insert(dice.percent(50) ? users.begin() : users.end(), {"admin", "analyst"});
  config[std::string(check::access_class_key)] =
      "org.apache.pinot.broker.broker.BasicAuthAccessControlFactory";
  config[std::string(check::principals_key)] = fmt::to_string(fmt::join(users, ","));
  for (const std::string& user : users) {
    const std::string prefix = fmt::format("{}.{}.", check::principals_key, user);
    config[prefix + "password"] = dice.percent(80) ? user + "-pw" : "a:b";
    const int kind = user == "admin" ? 0 : dice.one_of({1, 1, 2, 2, 3});
    if (kind % 2 == 1) {
      config[prefix + "tables"] = draw_table_list(tables, dice);
    }
    if (kind >= 2) {
      config[prefix + "excludeTables"] = draw_table_list(tables, dice);
    }
  }
}

std::string draw_wrong_credentials(const std::vector<User>& users, Dice& dice) {
  User user = dice.pick(users);
  const std::string right = user.authorization();
  const std::string others = dice.pick(users).password;
  user.password = dice.one_of({user.password + "x", user.password + user.password,
                               user.password.substr(0, user.password.size() - 1),
                               to_upper(user.password), others, std::string()});
  const std::string wrong = user.authorization();
  return dice.one_of({wrong, wrong, wrong, std::string(), "Other" + right.substr(right.find(' ')),
                      User{"stranger", others}.authorization()});
}

/// The headers of a step whose request reaches a broker, and the node that it is sent to.
std::pair<Settings*, std::string> request_of(Step& step) {
  if (auto* query = std::get_if<QueryStep>(&step.action)) {
    return {&query->headers, query->at};
  }
  auto* call = std::get_if<HttpStep>(&step.action);
  const bool is_for_a_broker =
      call != nullptr &&
      (call->at.find("/broker") != std::string::npos || call->path.starts_with("/quer") ||
       call->path.starts_with("/clientQuery") || call->path.starts_with("/sql"));
  return is_for_a_broker ? std::pair(&call->headers, call->at) : std::pair(nullptr, "");
}

}  // namespace

void draw_access_rules(ShadowState& shadow, Dice& dice) {
  Scenario& scenario = shadow.scenario;
  const std::vector<std::string> tables = names_to_grant(shadow);
  const bool is_shared = dice.percent(70);
  if (is_shared) {
    draw_users(scenario.config, tables, dice);
  }
  for (ClusterSpec& cluster : scenario.clusters) {
    if (!is_shared && cluster.brokers > 0 && dice.percent(75)) {
      draw_users(cluster.config, tables, dice);
    }
    const std::vector<std::string> trusted = dice.some_of(remotes_of(scenario, cluster), 40);
    if (!trusted.empty() && cluster.brokers > 0) {
      cluster.config[std::string(check::trusted_remotes_key)] =
          fmt::to_string(fmt::join(trusted, ","));
    }
  }
}

void draw_credentials(Scenario& scenario, Dice& dice) {
  NameMap<std::vector<User>> by_cluster;
  std::vector<User> everybody;
  for (const ClusterSpec& cluster : scenario.clusters) {
    const auto& users = by_cluster[cluster.name] =
        check::users_of(check::BrokerSettings(properties_of(scenario, cluster)));
    everybody.insert(everybody.end(), users.begin(), users.end());
  }
  for (Step& step : scenario.steps) {
    const auto [headers, node] = request_of(step);
    if (everybody.empty() || headers == nullptr ||
        std::ranges::any_of(*headers, [](const auto& header) {
          return equals_ignoring_case(header.first, "Authorization");
        })) {
      continue;
    }
    const std::vector<User>& own =
        by_cluster.find(node.empty() ? scenario.clusters[0].name : cluster_of_node(node))->second;
    const std::vector<User>& users = own.empty() ? everybody : own;
    const auto admin = std::ranges::find(users, false, &User::is_restricted);
    std::string credentials =
        (admin != users.end() && dice.percent(30) ? *admin : dice.pick(users)).authorization();
    // A later step may need the id of a named query, which it has only if it is let in.
    if (step.name.empty() && dice.percent(8)) {
      credentials = draw_wrong_credentials(users, dice);
    } else if (dice.percent(5)) {
      credentials[0] = 'b';
    }
    if (!credentials.empty()) {
      (*headers)["Authorization"] = credentials;
    }
  }
}

}  // namespace cuvee::sim
