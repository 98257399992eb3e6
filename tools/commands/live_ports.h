#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "sim/federation/placement.h"
#include "tools/host/reserved_port.h"

namespace cuvee::tools {

/// The ports of a federation on real sockets, which stay its own for as long as this lives.
class LivePorts {
 public:
  enum class Choice {
    free,
    /// Pinot's, and 100 more for each cluster. Nodes beyond what that has room for get free ones.
    usual,
  };

  /// The nodes listen on `listen_host`, and are dialled as `host`.
  [[nodiscard]] static Result<LivePorts> reserve(const sim::Roster& roster, Choice choice,
                                                 const std::string& listen_host,
                                                 const std::string& host);

  [[nodiscard]] sim::Placement placement() const;

 private:
  std::vector<ReservedPort> reserved_;
  /// By node, and whether it is the admin port.
  std::map<std::pair<std::string, bool>, Address> addresses_;
};

}  // namespace cuvee::tools
