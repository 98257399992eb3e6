#pragma once

#include <string>
#include <vector>

#include "broker/data/column.h"
#include "broker/data/time_zone.h"
#include "sim/check/model/reference.h"

namespace cuvee::sim::check {

/// How `answer` differs from every answer that the model allows over `tables`, in lines for a
/// person; none if it is one of them. Rows that tie in the model's outer ORDER BY may come in any
/// order, and its outer LIMIT may cut them anywhere. Fails if SQLite refuses the model. The
/// answer's timestamps are its text read as UTC, though the broker wrote that in `zone`.
[[nodiscard]] Result<std::vector<std::string>> compare_with_model(
    Reference& reference, std::span<const ModelTable* const> tables, const std::string& model,
    const Batch& answer, DefaultZone zone = {});

}  // namespace cuvee::sim::check
