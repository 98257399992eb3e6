#pragma once

#include <string>

#include "sim/serve/served_federation.h"

namespace cuvee::sim {

/// The OpenAPI description of the brokers, the controllers and the control API. Each path has as
/// its `servers` the nodes that serve it, described by their names. With `is_relayed` they are
/// addressed through the control port; see web_pages.h.
[[nodiscard]] Json describe_api(const ServeSettings& settings, bool is_relayed);

/// The environment variables that tell a program where the federation is: CUVEE_BROKER_URL,
/// CUVEE_CONTROLLER_URL and CUVEE_ZK for the first cluster, the same under each cluster's prefix,
/// and CUVEE_CONTROL_URL. Fails if two clusters would have one prefix.
[[nodiscard]] Result<Settings> variables_of(const ServeSettings& settings);

/// Gives CUVEE_US_WEST_ for the cluster us-west.
[[nodiscard]] std::string variable_prefix(const std::string& cluster);

}  // namespace cuvee::sim
