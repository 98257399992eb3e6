#pragma once

#include "sim/format/scenario.h"
#include "sim/format/yaml.h"

namespace cuvee::sim {

/// `[database.]table[_TYPE]`, as ZooKeeper has it: without `default.`.
[[nodiscard]] Read<std::string> as_table_name(const Yaml& value);
/// One entry of `tables`, in a cluster with that many servers.
[[nodiscard]] Read<TableSpec> read_table(const Yaml& name, const Yaml& table, int servers);
/// One entry of `logical_tables`.
[[nodiscard]] Read<LogicalTableSpec> read_logical_table(const Yaml& name, const Yaml& members);
/// The `rows` or the `file` of a table or a load. With neither there are no rows.
[[nodiscard]] Read<Batch> read_table_data(const Yaml& map, const Schema& schema,
                                          const TableConfig& config);

}  // namespace cuvee::sim
