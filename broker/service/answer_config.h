#pragma once

#include "broker/service/config.h"
#include "broker/service/properties.h"

namespace cuvee {

/// Reads the keys by which Pinot rewrites queries or bounds their replies.
[[nodiscard]] Status read_query_defaults(PropertyReader& reader, QueryDefaults& defaults);

}  // namespace cuvee
