#pragma once

#include "broker/protocol/column.h"
#include "broker/protocol/schema.h"
#include "broker/protocol/table_config.h"
#include "sim/format/yaml.h"

namespace cuvee::sim {

/// Reads the `rows` or the `file` of a table or a load. With neither there are no rows.
[[nodiscard]] Read<Batch> read_table_data(const Yaml& map, const Schema& schema,
                                          const TableConfig& config);

[[nodiscard]] Mistake unknown_column(const Yaml& name, const Schema& schema);

}  // namespace cuvee::sim
