#pragma once

#include <string>
#include <string_view>

#include "broker/protocol/instance.h"

namespace cuvee {

/// The `hostname` of its Helix DOMAIN, which tells apart instances that share an address; or else
/// the host that it is dialled at.
[[nodiscard]] std::string host_name_of(const InstanceConfig& instance);
void set_host_name(InstanceConfig& instance, std::string_view name);

}  // namespace cuvee
