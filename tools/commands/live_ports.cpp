#include "tools/commands/live_ports.h"

#include <fmt/core.h>

#include <algorithm>

namespace cuvee::tools {
namespace {

/// Gives the node's usual port, or 0 if it has none.
std::uint16_t usual_port(const sim::Roster& roster, const sim::Roster::Member& node, bool admin) {
  // With more clusters, the port ranges of brokers, servers and controllers would overlap.
  constexpr int usual_clusters_max = 8;
  constexpr int usual_nodes_max = 32;
  const auto cluster =
      std::ranges::find(roster.clusters(), node.cluster) - roster.clusters().begin();
  if (cluster >= usual_clusters_max || node.number > usual_nodes_max) {
    return 0;
  }
  const int stride = node.role == sim::Role::server ? -2 : 1;
  return sim::simulated_address(node, admin).port + 100 * cluster + stride * (node.number - 1);
}

}  // namespace

Result<LivePorts> LivePorts::reserve(const sim::Roster& roster, Choice choice,
                                     const std::string& listen_host, const std::string& host) {
  LivePorts ports;
  for (const sim::Roster::Member& node : roster.members()) {
    for (const bool admin : {false, true}) {
      if (admin && node.role != sim::Role::server) {
        continue;
      }
      const std::uint16_t wanted = choice == Choice::usual ? usual_port(roster, node, admin) : 0;
      Result<ReservedPort> port = ReservedPort::reserve({listen_host, wanted});
      if (!port) {
        return invalid(fmt::format("{} {}", node.name, port.error().message));
      }
      ports.addresses_[{node.name, admin}] = {host, port->port()};
      ports.reserved_.push_back(std::move(*port));
    }
  }
  return ports;
}

sim::NodePlacement LivePorts::placement() const {
  return {
      .address = [addresses = addresses_](const sim::Roster::Member& node,
                                          bool admin) { return addresses.at({node.name, admin}); },
      .is_live = true};
}

}  // namespace cuvee::tools
