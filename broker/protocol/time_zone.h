#pragma once

#include <absl/time/time.h>

#include <string_view>

#include "broker/runtime/result.h"

namespace cuvee {

/// "Asia/Tokyo", "+05:30", or nothing for UTC. It is never the machine's own zone.
[[nodiscard]] Result<absl::TimeZone> find_time_zone(std::string_view name);

}  // namespace cuvee
