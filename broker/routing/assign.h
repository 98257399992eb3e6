#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "broker/routing/table_routes.h"

namespace cuvee {

/// What one server is to be asked for. The server and the units are positions in a TableRoutes.
struct Assignment {
  std::size_t server = 0;
  std::vector<std::size_t> units;
};

/// How to choose among the replicas of a unit.
struct ReplicaChoice {
  /// Queries that follow each other take the replicas in turn.
  std::uint64_t turn = 0;
  /// Servers that have been asked for these units already.
  std::span<const std::size_t> excluded = {};
  /// A suspect server is chosen only if a unit has no other. This is called once for each server.
  std::function<bool(const ServerEndpoint&)> is_suspect = {};
  /// An unfit server cannot run the request, so it is chosen even after the suspect ones.
  std::function<bool(const ServerEndpoint&)> is_unfit = {};
};

/// Gives each unit to one of its servers; a unit whose servers are all excluded goes to none.
[[nodiscard]] std::vector<Assignment> assign(const TableRoutes& routes,
                                             std::span<const std::size_t> units,
                                             const ReplicaChoice& choice);
[[nodiscard]] std::vector<Assignment> assign_all(const TableRoutes& routes,
                                                 const ReplicaChoice& choice);

[[nodiscard]] std::vector<std::string> segments_of(const TableRoutes& routes,
                                                   const Assignment& assignment);

}  // namespace cuvee
