#pragma once

#include "sim/format/readers/rows_reader.h"
#include "sim/format/scenario.h"

namespace cuvee::sim {

/// Reads one entry of `tables`, in a cluster with that many servers.
[[nodiscard]] Read<TableSpec> read_table(const Yaml& name, const Yaml& table, int servers,
                                         const ReaderHooks& hooks);
/// Reads one entry of `logical_tables`.
[[nodiscard]] Read<LogicalTableSpec> read_logical_table(const Yaml& name, const Yaml& members);

}  // namespace cuvee::sim
