#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "broker/compute/partition_function.h"
#include "broker/data/column.h"
#include "broker/data/schema.h"
#include "broker/helix/table_config.h"

namespace cuvee::fakes {

/// A table's `segmentPartitionConfig`.
struct Partitioning {
  std::string column;
  std::string function_name;  ///< The name as the config spells it.
  PartitionFunction function;

  /// Returns nothing if the table is not partitioned. Fails for several columns, or an unknown
  /// function.
  [[nodiscard]] static Result<std::optional<Partitioning>> of(const TableConfig& config);

  /// Groups the rows by partition. `rows` must have the columns of `schema`.
  [[nodiscard]] Result<std::map<std::int64_t, std::vector<RowIndex>>> split(
      const Schema& schema, const Batch& rows) const;
};

}  // namespace cuvee::fakes
