#pragma once

#include "broker/engine/resolve.h"

namespace cuvee {

/// The fourth stage of a query. It applies the settings of the resolved tables to the statement,
/// binds it to their schemas and plans it. Every table must have a schema.
[[nodiscard]] QueryResult<Plan> plan_query(const StageInput& input, Statement& statement,
                                           const ResolvedQuery& resolved);

}  // namespace cuvee
