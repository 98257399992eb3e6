#pragma once

#include <span>

#include "broker/leaf/leaf.h"
#include "broker/sql/ast.h"

namespace cuvee {

/// The leaf for a member whose expressionOverrideMap the query's other members do not share, as
/// when only the offline half of a table has a derived column. Its replies must merge with theirs,
/// so an override that changes a type or an aggregate fails with 700.
[[nodiscard]] QueryResult<Leaf> override_for_member(Leaf leaf, const Member& member,
                                                    std::span<const ast::Override> overrides);

}  // namespace cuvee
