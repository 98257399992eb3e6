#pragma once

#include <optional>
#include <string>

#include "broker/helix/record.h"
#include "sim/federation/federation.h"

// Finds out whether a change has reached the servers and brokers. The harness reads their state
// directly, since asking them would be traffic that faults could delay.

namespace cuvee::sim {

struct Change {
  std::string cluster;
  std::string table;
  std::string segment;  ///< Empty for every segment.
};

/// Waits until the change has reached the servers and brokers. The error says what has yet to
/// happen.
Task<Status> await_settling(Federation& federation, Change change, Duration limit);
/// Whether a reachable broker would still ask a server that has taken the change's segments
/// offline.
[[nodiscard]] bool still_routes_offline(Federation& federation, const Change& change);
/// How long brokers need to hear of a write to that cluster's ZooKeeper and read it, not counting
/// `lag` faults.
[[nodiscard]] Duration propagation_time(Federation& federation, const std::string& cluster);

/// Decodes a znode. Gives nothing if it is missing or broken.
template <class Model>
[[nodiscard]] std::optional<Model> read_stored(const FakeCluster& cluster,
                                               const std::string& path) {
  const std::optional<std::string> data = cluster.ensemble.get(path);
  Result<Model> model = data ? decode_as<Model>(*data) : Error{};
  return model ? std::optional(std::move(*model)) : std::nullopt;
}

}  // namespace cuvee::sim
