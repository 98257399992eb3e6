#pragma once

#include "broker/helix/table_config.h"
#include "fakes/rows/row_file.h"
#include "sim/format/scenario.h"
#include "sim/format/yaml/yaml.h"

namespace cuvee::sim {

/// The fields that a table's rows may have before ingestion, and how to read them.
struct RowLayout {
  Schema schema;  ///< The table's own fields come first.
  RowOptions options;
};

/// What the reader must ask of the fakes and the checker, on which this library does not depend.
/// sim/federation/loading.h has the real functions.
struct ReaderHooks {
  Result<RowLayout> (*layout_of)(const TableConfig& config, const Schema& schema);
  Status (*check_model)(const std::string& sql);
  std::span<const std::string_view> invariant_names;  ///< What `violates` may list.
};

/// Reads the `rows` or the `file` of a table or a load. With neither there are no rows.
[[nodiscard]] Read<Batch> read_table_data(const Yaml& map, const Schema& schema,
                                          const TableConfig& config, const ReaderHooks& hooks);

[[nodiscard]] Mistake unknown_column(const Yaml& name, const Schema& schema);

/// Reads one entry of `tables`, in a cluster with that many servers.
[[nodiscard]] Read<TableSpec> read_table(const Yaml& name, const Yaml& table, int servers,
                                         const ReaderHooks& hooks);
/// Reads one entry of `logical_tables`.
[[nodiscard]] Read<LogicalTableSpec> read_logical_table(const Yaml& name, const Yaml& members);

}  // namespace cuvee::sim
