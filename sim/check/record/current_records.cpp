#include "sim/check/record/current_records.h"

#include <algorithm>

namespace cuvee::sim::check {
namespace {

/// A broker may hold a change back for this long, while it reads the metadata of new segments.
constexpr Duration publishing_time = 1s;

}  // namespace

void CurrentRecords::on_znode(std::string_view cluster_name, std::string_view path,
                              const std::string* data, Instant now) {
  if (path.starts_with("INSTANCES/") || path.starts_with("CONTROLLER")) {
    return;  // No broker routes by these.
  }
  Cluster& cluster = clusters_[std::string(cluster_name)];
  cluster.changed = now;
  if (data != nullptr) {
    cluster.znodes.insert_or_assign(std::string(path), *data);
  } else {
    cluster.znodes.erase(std::string(path));
  }
}

void CurrentRecords::on_faults(const std::vector<FaultEffect>& in_force, Instant now) {
  for (auto& [node, until] : disturbed_until_) {
    until = std::min(until, now);
  }
  for (const FaultEffect& fault : in_force) {
    if (fault.kind != FaultEffect::Kind::harmless) {
      for (const std::string& node : fault.nodes) {
        disturbed_until_[node] = never;
      }
    }
  }
}

void CurrentRecords::on_mark(std::string_view node, const Event& event, Instant now) {
  if (event.is_outage) {
    last_outage_ = now;
  } else if (event.kind == EventKind::node_crash || event.kind == EventKind::node_stop) {
    Instant& until = disturbed_until_[std::string(node)];
    until = std::max(until, now);
  }
}

bool CurrentRecords::is_known(std::string_view broker, std::string_view cluster,
                              Instant since) const {
  const auto found = clusters_.find(cluster);
  const Instant calm = since - recovery_time;
  if (found == clusters_.end() || last_outage_ >= calm ||
      found->second.changed >= since - topology_.news_time() - publishing_time) {
    return false;
  }
  const std::string zookeepers = std::string(cluster) + "/zk";
  return std::ranges::none_of(disturbed_until_, [&](const auto& entry) {
    return entry.second >= calm && (entry.first == broker || entry.first.starts_with(zookeepers));
  });
}

std::vector<std::string> CurrentRecords::children(std::string_view cluster,
                                                  std::string_view folder) const {
  std::vector<std::string> names;
  const auto found = clusters_.find(cluster);
  if (found == clusters_.end()) {
    return names;
  }
  const std::string prefix = std::string(folder) + "/";
  const StringMap& znodes = found->second.znodes;
  for (auto znode = znodes.lower_bound(prefix);
       znode != znodes.end() && znode->first.starts_with(prefix); ++znode) {
    if (znode->first.find('/', prefix.size()) == std::string::npos) {
      names.push_back(znode->first.substr(prefix.size()));
    }
  }
  return names;
}

const std::string* CurrentRecords::find(std::string_view cluster, std::string_view path) const {
  const auto found = clusters_.find(cluster);
  if (found == clusters_.end()) {
    return nullptr;
  }
  const auto znode = found->second.znodes.find(path);
  return znode == found->second.znodes.end() ? nullptr : &znode->second;
}

}  // namespace cuvee::sim::check
