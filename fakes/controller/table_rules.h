#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "broker/base/json.h"
#include "broker/base/result.h"
#include "broker/data/schema.h"
#include "broker/helix/logical_table.h"
#include "broker/helix/table_config.h"
#include "fakes/ingestion/ingestion.h"

// The checks that a controller makes on a config before it looks at the cluster. Where Pinot makes
// the same check, the error is in Pinot's words.

namespace cuvee::fakes {

/// The lists of field specs in a schema's JSON.
inline constexpr std::array field_sections = {"dimensionFieldSpecs", "metricFieldSpecs",
                                              "dateTimeFieldSpecs"};

/// Checks a table's config against its schema. Also refuses, by name, each setting that would
/// change Pinot's answers and is not honoured.
[[nodiscard]] Status check_table(const TableConfig& config, const Schema& schema);
/// Refuses the settings in a schema's JSON that are not honoured and that a Schema does not keep,
/// such as transforms.
[[nodiscard]] Status check_schema_settings(const Json& schema, const TableConfig& config);
/// The first setting that check_schema_settings() is about, if the schema has one.
[[nodiscard]] std::optional<std::string> unhonoured_schema_setting(const Json& schema);
[[nodiscard]] Status check_logical_table(const LogicalTableConfig& config);
/// Checks a name that becomes part of a znode's path. `what` is "table", "segment" and so on.
[[nodiscard]] Status check_name(std::string_view what, std::string_view name);

// The keys that Pinot's controller cannot do without in a config that is posted to it. A null
// counts as absent. Records in ZooKeeper and a scenario's declarations are not held to this.

[[nodiscard]] Status check_required_table_keys(const Json& config);
[[nodiscard]] Status check_required_schema_keys(const Json& json, const Schema& schema);
[[nodiscard]] Status check_required_logical_table_keys(const Json& config);

}  // namespace cuvee::fakes
