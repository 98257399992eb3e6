#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "broker/routing/table_routes.h"

namespace cuvee {

/// What one server is to be asked for. Both are positions in a TableRoutes.
struct Assignment {
  std::size_t server = 0;
  std::vector<std::size_t> units;
};

struct ReplicaChoice {
  /// Queries that follow each other take the replicas in turn.
  std::uint64_t turn = 0;
  /// Servers that have been asked for these units already.
  std::span<const std::size_t> excluded = {};
  /// Such a server is chosen only if a unit has no other. Asked once for each server.
  std::function<bool(const ServerEndpoint&)> is_suspect = {};
  /// Such a server cannot run the request, and comes even after the suspects.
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
