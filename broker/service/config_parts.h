#pragma once

#include "broker/service/config.h"
#include "broker/service/properties.h"

// The parts of read_broker_config() that have a file of their own.

namespace cuvee {

/// Reads where the broker listens, how it joins its cluster (address, id, tags) and how it leaves.
/// `config.machine` must be set.
Status read_identity(PropertyReader& reader, BrokerConfig& config);

/// Reads cuvee.remote_servers.* and cuvee.macros.*, once `config` has its local cluster.
[[nodiscard]] Status read_shard_lists(PropertyReader& reader, BrokerConfig& config);

/// Fails if a shard is neither the local cluster nor a remote.
[[nodiscard]] Status check_shards_are_followed(const BrokerConfig& config);

/// Reads the keys by which Pinot rewrites queries or bounds their replies.
[[nodiscard]] Status read_query_defaults(PropertyReader& reader, QueryDefaults& defaults);

}  // namespace cuvee
