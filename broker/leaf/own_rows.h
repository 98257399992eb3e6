#pragma once

#include "broker/leaf/leaf.h"

namespace cuvee {

/// What a server that held `rows` would give the leaf, uncut and unsorted. `rows` has every column
/// of the leaf's source, under the same name.
[[nodiscard]] QueryResult<LeafRows> answer_from_rows(const Leaf& leaf, Batch rows,
                                                     const StopFlag& stop);

}  // namespace cuvee
