#pragma once

#include <string>
#include <string_view>

#include "broker/protocol/instance.h"

namespace cuvee {

/// What people call an instance: its label, or else the host that it is dialled at.
[[nodiscard]] inline std::string host_name_of(const InstanceConfig& instance) {
  const std::string_view label = instance.rest.text(instance_label_key);
  return label.empty() ? instance.address.host : std::string(label);
}

}  // namespace cuvee
