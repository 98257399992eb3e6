#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "broker/compute/partition_function.h"
#include "broker/protocol/column.h"
#include "broker/protocol/schema.h"
#include "broker/protocol/table_config.h"

namespace cuvee::fakes {

/// A table's `segmentPartitionConfig`.
struct Partitioning {
  std::string column;
  std::string function_name;  ///< As written.
  PartitionFunction function;

  /// Nothing if the table has none. Fails for several columns, or another function.
  [[nodiscard]] static Result<std::optional<Partitioning>> of(const TableConfig& config);

  /// The rows of each partition that has any. `rows` are those of `schema`.
  [[nodiscard]] Result<std::map<std::int64_t, std::vector<RowIndex>>> split(
      const Schema& schema, const Batch& rows) const;
};

}  // namespace cuvee::fakes
