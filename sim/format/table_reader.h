#pragma once

#include "sim/format/scenario.h"
#include "sim/format/yaml.h"

namespace cuvee::sim {

/// One entry of `tables`, in a cluster with that many servers.
[[nodiscard]] Read<TableSpec> read_table(const Yaml& name, const Yaml& table, int servers);
/// One entry of `logical_tables`.
[[nodiscard]] Read<LogicalTableSpec> read_logical_table(const Yaml& name, const Yaml& members);

}  // namespace cuvee::sim
