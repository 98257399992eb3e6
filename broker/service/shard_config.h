#pragma once

#include "broker/service/properties.h"

namespace cuvee {

/// Reads cuvee.remote_servers.* and cuvee.macros.*, once `config` has its local cluster.
[[nodiscard]] Status read_shard_lists(PropertyReader& reader, BrokerConfig& config);

/// Fails if a shard is neither the local cluster nor a remote.
[[nodiscard]] Status check_shards_are_followed(const BrokerConfig& config);

}  // namespace cuvee
