#pragma once

#include "broker/base/json.h"
#include "broker/base/result.h"
#include "broker/data/schema.h"

// The keys that Pinot's controller cannot do without in a config that is posted to it. A null
// counts as absent. Records in ZooKeeper and a scenario's declarations are not held to this.

namespace cuvee::fakes {

[[nodiscard]] Status check_required_table_keys(const Json& config);
[[nodiscard]] Status check_required_schema_keys(const Json& json, const Schema& schema);
[[nodiscard]] Status check_required_logical_table_keys(const Json& config);

}  // namespace cuvee::fakes
