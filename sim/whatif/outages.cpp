#include "sim/whatif/study.h"

#include <fmt/core.h>

#include <algorithm>

namespace cuvee::sim {
namespace {

void add_outages(std::vector<Outage>& outages, const std::string& target, const std::string& name,
                 bool can_be_cut_off) {
  outages.push_back({{.kind = FaultKind::crash, .target = target},
                     fmt::format("{} goes down, and connections to it are refused.", name)});
  if (can_be_cut_off) {
    outages.push_back({{.kind = FaultKind::isolate, .target = target},
                       fmt::format("{} is cut off: no other node hears from it.", name)});
  }
}

void add_link(std::vector<Outage>& outages, const std::string& one, const std::string& other) {
  outages.push_back({{.kind = FaultKind::partition, .target = one, .peer = other},
                     fmt::format("The link between {} and {} goes silent.", one, other)});
}

void add_links_of_broker(std::vector<Outage>& outages, const Scenario& scenario,
                         const Roster& roster, const Roster::Member& broker) {
  std::vector<std::string> clusters = remotes_of(
      scenario, *std::ranges::find(scenario.clusters, broker.cluster, &ClusterSpec::name));
  clusters.insert(clusters.begin(), broker.cluster);
  for (const std::string& cluster : clusters) {
    add_link(outages, broker.name, group_name(cluster, Role::zookeeper));
    for (const Roster::Member& member : roster.members()) {
      if (member.cluster == cluster && member.role == Role::server) {
        add_link(outages, broker.name, member.name);
      }
    }
  }
}

}  // namespace

std::vector<Outage> list_outages(const Scenario& scenario, const NodeSet& brokers) {
  const Roster roster = roster_of(scenario);
  const std::vector<std::string>& clusters = roster.clusters();
  std::vector<Outage> outages;
  for (const std::string& cluster : clusters) {
    add_outages(outages, cluster, "The whole cluster " + cluster, clusters.size() > 1);
  }
  for (auto one = clusters.begin(); one != clusters.end(); ++one) {
    for (auto other = one + 1; other != clusters.end(); ++other) {
      add_link(outages, *one, *other);
    }
  }
  for (const Roster::Member& member : roster.members()) {
    add_outages(outages, member.name, member.name, true);
  }
  for (const Roster::Member& member : roster.members()) {
    if (member.role == Role::server || member.role == Role::controller) {
      add_link(outages, member.name, group_name(member.cluster, Role::zookeeper));
    } else if (brokers.contains(member.name)) {
      add_links_of_broker(outages, scenario, roster, member);
    }
  }
  return outages;
}

}  // namespace cuvee::sim
