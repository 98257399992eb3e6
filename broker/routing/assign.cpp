#include "broker/routing/assign.h"

#include <algorithm>
#include <numeric>

namespace cuvee {

std::vector<Assignment> assign(const TableRoutes& routes, std::span<const std::size_t> units,
                               const ReplicaChoice& choice) {
  enum class Standing { good, suspect, unfit, excluded };
  std::vector<Standing> standings(routes.servers.size(), Standing::good);
  std::vector<Assignment> assignments(routes.servers.size());
  for (std::size_t server = 0; server < routes.servers.size(); ++server) {
    assignments[server].server = server;
    if (std::ranges::find(choice.excluded, server) != choice.excluded.end()) {
      standings[server] = Standing::excluded;
    } else if (choice.is_unfit && choice.is_unfit(routes.servers[server])) {
      standings[server] = Standing::unfit;
    } else if (choice.is_suspect && choice.is_suspect(routes.servers[server])) {
      standings[server] = Standing::suspect;
    }
  }

  std::vector<std::size_t> candidates;
  for (const std::size_t unit : units) {
    candidates.clear();
    for (const Standing wanted : {Standing::good, Standing::suspect, Standing::unfit}) {
      if (candidates.empty()) {
        std::ranges::copy_if(routes.units[unit].servers, std::back_inserter(candidates),
                             [&](std::size_t server) { return standings[server] == wanted; });
      }
    }
    if (!candidates.empty()) {
      const std::uint64_t turn =
          choice.turn + (routes.policy == RoutingPolicy::balanced ? unit : 0);
      assignments[candidates[turn % candidates.size()]].units.push_back(unit);
    }
  }
  std::erase_if(assignments, [](const Assignment& each) { return each.units.empty(); });
  return assignments;
}

std::vector<Assignment> assign_all(const TableRoutes& routes, const ReplicaChoice& choice) {
  std::vector<std::size_t> units(routes.units.size());
  std::iota(units.begin(), units.end(), 0);
  return assign(routes, units, choice);
}

std::vector<std::string> segments_of(const TableRoutes& routes, const Assignment& assignment) {
  std::vector<std::string> segments;
  for (const std::size_t unit : assignment.units) {
    const std::vector<std::string>& more = routes.units[unit].segments;
    segments.insert(segments.end(), more.begin(), more.end());
  }
  return segments;
}

}  // namespace cuvee
