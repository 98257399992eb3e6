#pragma once

#include "broker/compute/evaluator.h"

namespace cuvee {

/// Rewrites an expression over `layout` so that it means the same on a node in any zone as it does
/// in `semantics.zone`. A server reads and writes the text of a TIMESTAMP in the zone of its own
/// JVM, which no broker can know. So a literal that would be read as a time becomes its instant,
/// and a conversion of a column becomes calls that name the zone. Rewriting twice is harmless.
/// Fails with 700 for a cast between arrays of text and of times, which no such call can do.
[[nodiscard]] QueryStatus make_zone_independent(Expression& expression, const Layout& layout,
                                                Semantics semantics);

}  // namespace cuvee
