#pragma once

#include <optional>
#include <span>
#include <vector>

#include "sim/check/model/model_table.h"
#include "sim/check/search/readings.h"

namespace cuvee::sim::check {

/// A query may read a table several times, but a model has each table once. Given the table that
/// each reading has seen, this makes one of each name that stands for all its readings. It gives
/// nothing if two of them have seen different rows. `hosts_matter` says that the model can tell
/// which server a row has come from.
[[nodiscard]] std::optional<std::vector<ModelTable>> share_tables(
    std::span<const Reading> readings, std::span<const ModelTable* const> tables,
    bool hosts_matter);

}  // namespace cuvee::sim::check
