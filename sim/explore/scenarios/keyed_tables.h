#pragma once

#include "sim/explore/pools.h"
#include "sim/format/scenario.h"

// Upsert and dedup tables, whose rows hide each other by a primary key.

namespace cuvee::sim {

/// The values of a primary key. They are so few that most keys have several rows.
[[nodiscard]] ColumnPool pool_of_keys();

/// Makes the table an upsert or a dedup table. It must have a config, and the column of
/// pool_of_keys().
void draw_key_settings(TableSpec& table, Dice& dice);

/// Keeps the rows that may share a segment with the first row, in a table with `config`.
[[nodiscard]] Batch keep_one_partition(Batch rows, const Schema& schema, const Json& config);

}  // namespace cuvee::sim
