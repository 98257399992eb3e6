#pragma once

#include <map>
#include <string>

#include "broker/protocol/pinot_version.h"
#include "broker/protocol/query_error.h"
#include "broker/protocol/request.h"

// How a fake server plays an older release of Pinot.

namespace cuvee::fakes {

/// Among a server's properties: the release that it plays.
inline constexpr const char* server_version_key = "cuvee.server.version";

/// Fails for a release that a fake cannot play.
[[nodiscard]] Result<PinotVersion> played_version(const std::map<std::string, std::string>& config);
/// Records the release as a server of that release does, which before 1.4 is not at all.
void publish_version(const std::map<std::string, std::string>& config, InstanceConfig& instance);

/// Changes the query so that 1.5's library gives it the meaning that it has in `version`. Fails, as
/// a real server does, if it names a function or a virtual column that came later.
[[nodiscard]] QueryStatus read_as_version(PinotQuery& query, PinotVersion version);

}  // namespace cuvee::fakes
