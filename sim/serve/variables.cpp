#include "sim/serve/description.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"

namespace cuvee::sim {
namespace {

void add_variable(Settings& variables, const std::string& prefix, const Roster::Member& node,
                  const std::string& address) {
  if (node.role == Role::zookeeper) {
    variables[prefix + "ZK"] += (node.number > 1 ? "," : "") + address;
  } else if (node.role == Role::controller) {
    variables[prefix + "CONTROLLER_URL"] = "http://" + address;
  } else if (node.role == Role::broker && node.number == 1) {
    variables[prefix + "BROKER_URL"] = "http://" + address;
  }
}

}  // namespace

std::string variable_prefix(const std::string& cluster) {
  std::string prefix = "CUVEE_" + to_upper(cluster) + "_";
  std::ranges::replace(prefix, '-', '_');
  return prefix;
}

Result<Settings> variables_of(const ServeSettings& settings) {
  const Roster roster = roster_of(settings.scenario);
  Settings variables = {{"CUVEE_CONTROL_URL", "http://" + to_string(settings.control)}};
  Settings owners;
  for (const Roster::Member& node : roster.members()) {
    const std::string prefix = variable_prefix(node.cluster);
    if (const std::string& owner = owners.emplace(prefix, node.cluster).first->second;
        owner != node.cluster) {
      return invalid(fmt::format("the clusters '{}' and '{}' would both set {}ZK; rename one",
                                 owner, node.cluster, prefix));
    }
    const std::string address = to_string(settings.placement.address(node, false));
    add_variable(variables, prefix, node, address);
    if (node.cluster == roster.clusters().front()) {
      add_variable(variables, "CUVEE_", node, address);
    }
  }
  return variables;
}

}  // namespace cuvee::sim
