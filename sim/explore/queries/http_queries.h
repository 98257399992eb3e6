#pragma once

#include "sim/explore/dice.h"
#include "sim/format/step.h"

namespace cuvee::sim {

/// Gives a step that asks the same question through any of the endpoints that take queries. A
/// `query` step always uses POST /query/sql.
[[nodiscard]] Step::Action draw_http_query(QueryStep query, Dice& dice);

}  // namespace cuvee::sim
