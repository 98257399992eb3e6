#pragma once

#include "broker/bind/relation.h"

namespace cuvee {

/// Moves each condition of a multi-stage query as near to the tables as it can go, and orders inner
/// joins so that the largest input is probed and what narrows it most is joined first.
[[nodiscard]] Relation rewrite(Relation relation);

/// Inner joins of all `inputs`, under conditions that each read more than one of them.
[[nodiscard]] Relation order_joins(std::vector<Relation> inputs,
                                   std::vector<Expression> conditions);

}  // namespace cuvee
