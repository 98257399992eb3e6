#pragma once

#include "broker/bind/relation.h"

namespace cuvee {

/// Joins `right`, which may read the columns of `left`, so that it is evaluated once for all of
/// left's rows and not once for each.
///
/// If only its topmost filters read them, those become conditions of the join. Otherwise the
/// distinct values that it reads become one more input of it, which every node then groups,
/// partitions or matches by.
[[nodiscard]] QueryResult<Relation> join_dependent(Relation left, Relation right, rel::Join rule,
                                                   ColumnNamer& names);

}  // namespace cuvee
