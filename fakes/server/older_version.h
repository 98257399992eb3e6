#pragma once

#include <map>
#include <string>

#include "broker/data/query_error.h"
#include "broker/helix/pinot_version.h"
#include "broker/wire/request.h"

// Makes a fake server behave as an older release of Pinot.

namespace cuvee::fakes {

/// The server property that names the release to imitate.
inline constexpr const char* server_version_key = "cuvee.server.version";

/// The release that the config names. Fails for a release that a fake cannot imitate.
[[nodiscard]] Result<PinotVersion> played_version(const std::map<std::string, std::string>& config);
/// Records the release in the instance config, as a server of that release does. Before 1.4 nothing
/// is recorded.
void publish_version(const std::map<std::string, std::string>& config, InstanceConfig& instance);

/// Rewrites the query so that 1.5's functions give it the meaning that it has in `version`. Fails,
/// as a real server does, if it names a function or a virtual column that came later.
[[nodiscard]] QueryStatus read_as_version(PinotQuery& query, PinotVersion version);

}  // namespace cuvee::fakes
