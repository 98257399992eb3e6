#pragma once

#include "broker/engine/resolve.h"

namespace cuvee {

/// The third stage of a query: the caller must be allowed to read every table (else HTTP 403), and
/// the query must fit their quotas (else 429). It lists the admitted tables in `tables_queried`.
[[nodiscard]] Result<void, Refusal> admit(const StageInput& input, std::span<const TableUse> uses,
                                          RunningQuery& query,
                                          std::vector<std::string>& tables_queried);

}  // namespace cuvee
