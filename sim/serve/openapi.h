#pragma once

#include "sim/serve/served_federation.h"

namespace cuvee::sim {

/// The OpenAPI description of the brokers, the controllers and the control API. Each path has as
/// its `servers` the nodes that serve it, described by their names. With `is_relayed` they are
/// addressed through the control port; see page_relay.h.
[[nodiscard]] Json describe_api(const ServeSettings& settings, bool is_relayed);

}  // namespace cuvee::sim
