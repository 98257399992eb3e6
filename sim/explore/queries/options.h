#pragma once

#include "sim/explore/dice.h"
#include "sim/format/step.h"

namespace cuvee::sim {

/// Now and then gives the query further options, under which its model still holds. Some are
/// honoured, some must have no effect, and some must have it refused. A query of the last kind
/// loses its model.
void draw_further_options(QueryStep& query, bool has_keyed_tables, Dice& dice);

}  // namespace cuvee::sim
