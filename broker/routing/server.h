#pragma once

#include <compare>
#include <string>

#include "broker/runtime/address.h"

namespace cuvee {

/// A server to ask. One id in two clusters is two servers.
struct ServerEndpoint {
  std::string cluster;
  std::string id;
  Address address;
  Address admin_address;

  auto operator<=>(const ServerEndpoint&) const = default;
};

}  // namespace cuvee
