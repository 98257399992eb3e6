#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/policy.h"
#include "broker/base/result.h"
#include "broker/base/time.h"
#include "broker/data/time_zone.h"
#include "broker/engine/table_settings.h"
#include "broker/routing/shard_lists.h"
#include "broker/runtime/address.h"
#include "broker/runtime/port.h"
#include "broker/service/access.h"

namespace cuvee {

/// A broker's settings, under Pinot's keys and cuvee's. As in Pinot, a key matches whatever its
/// case, dashes and underscores.
using BrokerProperties = std::map<std::string, std::string>;

/// The value of pinot.broker.startable.class that turns federation on.
inline constexpr std::string_view multi_cluster_starter =
    "org.apache.pinot.broker.broker.helix.MultiClusterHelixBrokerStarter";

struct ClusterAddress {
  std::string name;
  std::string zookeeper;  ///< "host:port,host:port/chroot".
};

/// What other machines may call the one that the broker runs on.
struct MachineNames {
  std::string address = "localhost";
  /// Gives its full host name. That may take a DNS query, so it is called only if a key asks.
  std::function<std::string()> name = {};
};

/// A broker's settings, checked and typed. The comment beside a member names the key that sets it.
struct BrokerConfig {
  /// The properties as given, so that the cluster's own config can be merged in below them.
  BrokerProperties properties;
  MachineNames machine;

  ClusterAddress local;                 ///< pinot.cluster.name, pinot.zk.server
  bool is_multi_cluster = false;        ///< pinot.broker.startable.class
  std::vector<ClusterAddress> remotes;  ///< pinot.remote.cluster.names, pinot.remote.zk.server.*
  Duration session_timeout = 30s;       ///< zk.client.session.timeout.ms
  std::size_t small_cluster_segments_max = 5000;  ///< cuvee.broker.small.cluster.segments
  ShardLists shards;                              ///< cuvee.remote_servers.*, cuvee.macros.*

  /// Never empty: pinot.broker.client.queryPort, then pinot.broker.client.access.protocols, by
  /// default on cuvee.broker.listen.host. Port 0 picks one.
  std::vector<Address> listeners{{"0.0.0.0", 8099}};
  /// What others dial: pinot.broker.hostname or a name of the machine, and the first listener's
  /// port.
  Address address{"localhost", 8099};
  std::string instance_id;  ///< pinot.broker.instance.id; empty for Broker_<host>_<port>
  std::vector<std::string> tags{"DefaultTenant_BROKER"};  ///< pinot.broker.instance.tags
  bool has_own_tags = false;                              ///< Whether that key is set.
  bool needs_tags = false;                                ///< pinot.broker.enforce.instance.tags
  bool join = false;                                      ///< cuvee.broker.join
  Duration shutdown_delay = 10s;                          ///< pinot.broker.delayShutdownTimeMs

  PortLimits port;  ///< cuvee.broker.max.connections, cuvee.broker.max.held.bytes

  Duration timeout = 10s;                          ///< pinot.broker.timeoutMs
  std::int64_t default_limit = 10;                 ///< pinot.broker.default.query.limit
  std::int64_t response_limit = INT32_MAX;         ///< pinot.broker.query.response.limit
  bool null_handling = false;                      ///< pinot.broker.query.enable.null.handling
  DefaultZone zone;                                ///< user.timezone
  bool case_insensitive = true;                    ///< enable.case.insensitive
  std::size_t retries = 3;                         ///< cuvee.broker.retries
  std::size_t running_queries_max = 1024;          ///< cuvee.broker.max.running.queries
  std::size_t server_requests_max = 256;           ///< cuvee.broker.max.server.requests
  std::size_t reply_size_max = 512 * 1024 * 1024;  ///< cuvee.broker.max.reply.bytes
  bool takes_cancels = false;  ///< pinot.broker.enable.query.cancellation; `join` unless it is set
  /// cuvee.cancel.trusted.remotes: the remotes to which a cancel may bring its caller's
  /// credentials.
  std::vector<std::string> trusted_remotes;
  bool cancels_one_duplicate = false;                  ///< cuvee.cancel.duplicates
  bool multi_stage = true;                             ///< pinot.multistage.engine.enabled
  std::int32_t join_rows_max = 1 << 20;                ///< pinot.query.join.max.rows
  std::int32_t window_rows_max = 1 << 20;              ///< pinot.query.window.max.rows
  std::size_t query_bytes_max = std::size_t{1} << 30;  ///< cuvee.broker.query.memory.bytes
  AccessRules access;                                  ///< pinot.broker.access.control.*
  QueryDefaults query_defaults;                        ///< docs/settings.md lists their keys.

  Policy policy = Policy::cuvee;

  /// For the log: keys that have no effect here, and settings that are probably mistakes.
  std::vector<std::string> warnings;
  std::vector<std::string> ignored_keys;  ///< One of the warnings names them.
};

/// Reads a config. An error names the key at fault. Keys of other roles, such as pinot.server.*,
/// are accepted.
[[nodiscard]] Result<BrokerConfig> read_broker_config(BrokerProperties properties,
                                                      MachineNames machine = {});

/// Reads the config again, with the cluster's properties from ZooKeeper below its own.
[[nodiscard]] Result<BrokerConfig> merge_cluster_config(const BrokerConfig& config,
                                                        const BrokerProperties& cluster);

}  // namespace cuvee
