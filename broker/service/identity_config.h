#pragma once

#include "broker/service/config.h"
#include "broker/service/properties.h"

namespace cuvee {

/// Reads where the broker listens, how it joins its cluster (address, id, tags) and how it leaves.
/// `config.machine` must be set.
Status read_identity(PropertyReader& reader, BrokerConfig& config);

}  // namespace cuvee
