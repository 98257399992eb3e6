#pragma once

#include <span>

#include "broker/helix/table_config.h"
#include "sim/check/model/model_table.h"

namespace cuvee::sim::check {

/// Fills in the rows that upsert or dedup hides in `parts`, which are all that an answer read of
/// one table in one cluster, on any servers. So a partition that was read in pieces shows as wrong
/// rows.
void hide_superseded_rows(std::span<ModelTable::Part* const> parts, const TableConfig& config);

}  // namespace cuvee::sim::check
