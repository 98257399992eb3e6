#include "sim/check/record/facts.h"

namespace cuvee::sim {

std::string Topology::server_id(const std::string& node) const {
  const auto found = server_ids.find(node);
  return found != server_ids.end() ? found->second : node.substr(node.find('/') + 1);
}

std::string Topology::server_node(const std::string& cluster, std::string_view id) const {
  const std::string prefix = cluster + "/";
  for (auto entry = server_ids.lower_bound(prefix);
       entry != server_ids.end() && entry->first.starts_with(prefix); ++entry) {
    if (entry->second == id) {
      return entry->first;
    }
  }
  return prefix + std::string(id);
}

}  // namespace cuvee::sim
