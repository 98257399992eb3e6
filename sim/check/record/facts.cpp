#include "sim/check/record/facts.h"

#include <algorithm>
#include <numeric>

namespace cuvee::sim {

std::size_t ShardList::owner_of(std::int64_t key) const {
  std::vector<std::int64_t> ends(weights.size());
  std::partial_sum(weights.begin(), weights.end(), ends.begin());
  const std::int64_t remainder = (key % ends.back() + ends.back()) % ends.back();
  return std::ranges::upper_bound(ends, remainder) - ends.begin();
}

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
