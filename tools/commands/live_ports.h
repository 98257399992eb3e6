#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/federation/placement.h"
#include "tools/host/reserved_port.h"

namespace cuvee::tools {

/// The ports of a federation on real sockets, which stay reserved for as long as this object lives.
class LivePorts {
 public:
  enum class Choice {
    free,
    /// Pinot's usual ports, plus 100 for each further cluster. Nodes that do not fit in those
    /// ranges get free ports.
    usual,
  };

  /// The nodes listen on `listen_host`, and are dialled as `host`.
  [[nodiscard]] static Result<LivePorts> reserve(const sim::Roster& roster, Choice choice,
                                                 const std::string& listen_host,
                                                 const std::string& host);

  [[nodiscard]] sim::NodePlacement placement() const;

 private:
  std::vector<ReservedPort> reserved_;
  /// The addresses, by node and by whether the port is the admin port.
  std::map<std::pair<std::string, bool>, Address> addresses_;
};

}  // namespace cuvee::tools
