#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "broker/service/config.h"

namespace cuvee {

/// The flags of Pinot's StartBroker.
struct StartFlags {
  std::optional<std::string> config_file;
  std::vector<std::string> overrides;  ///< Each is "key=value,key=value".
  std::optional<std::string> zookeeper;
  std::optional<std::string> cluster;
  std::optional<std::string> host;
  std::optional<std::string> port;
};

/// What the settings may depend on apart from the flags: files, variables and the machine's names.
struct StartEnvironment {
  std::function<Result<std::string>(const std::string& path)> read_file;
  std::function<std::optional<std::string>(const std::string& name)> variable;
  MachineNames machine;
};

/// As in Pinot, the overrides win over the file, the file over the other flags, and those over the
/// files of `config.paths`. Repeated keys make a list; `include`, `${env:NAME}`, `${other.key}` and
/// `dynamic.env.config` are followed. A variable that is not set is an error, where Pinot would
/// take its name for the value. No message quotes a password.
[[nodiscard]] Result<BrokerConfig> config_for_start(const StartFlags& flags,
                                                    const StartEnvironment& environment);

}  // namespace cuvee
