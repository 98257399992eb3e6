#include "sim/federation/placement.h"

#include <algorithm>

namespace cuvee::sim {

Address simulated_address(const Roster::Member& node, bool admin) {
  constexpr std::uint16_t ports_by_role[] = {2181, 9000, 8098, 8099};
  constexpr std::uint16_t admin_port = 8097;
  Address address{node.name, admin ? admin_port : ports_by_role[static_cast<int>(node.role)]};
  std::ranges::replace(address.host, '/', '-');
  return address;
}

}  // namespace cuvee::sim
