#pragma once

#include <optional>
#include <span>

#include "broker/data/schema.h"
#include "broker/helix/table_config.h"

namespace cuvee {

/// The schema with the columns that the configs' timestamp indexes add, or nothing if they add
/// none.
[[nodiscard]] std::optional<Schema> with_timestamp_indexes(
    const Schema& schema, std::span<const TableConfig* const> configs);

}  // namespace cuvee
