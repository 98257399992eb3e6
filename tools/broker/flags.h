#pragma once

#include <string_view>

#include "broker/standalone/start_settings.h"

namespace cuvee {

struct BrokerCall {
  enum class Action { serve, help, version };

  Action action = Action::serve;
  StartFlags flags;
  std::vector<std::string> ignored;  ///< Pinot's flags for ports that this broker lacks.
};

/// Takes `-flag value` and `-flag=value`, with or without a leading `StartBroker`.
[[nodiscard]] Result<BrokerCall> read_broker_call(int count, char** arguments);

inline constexpr std::string_view broker_usage = R"(Usage: cuvee-broker [StartBroker] [FLAG...]

A broker for one or several Apache Pinot clusters. It takes the flags of Pinot's StartBroker.

  -configFileName FILE      a properties file; it wins over the four flags below
  -zkAddress HOST:PORT      the local cluster's ZooKeeper (localhost:2181)
  -clusterName NAME         the local cluster (PinotCluster)
  -brokerHost HOST          the name by which others reach this broker (the machine's address)
  -brokerPort PORT          the HTTP port (8099); 0 picks a free one
  -configOverrides K=V,...  properties that win over all else
  -help, -version

On SIGTERM or SIGINT it fails /health, serves on for pinot.broker.delayShutdownTimeMs (10 s), and
ends once the running queries are answered. A second signal ends it at once.
)";

}  // namespace cuvee
