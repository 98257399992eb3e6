#pragma once

#include "broker/routing/query_route.h"

namespace cuvee {

/// Gives the members of a hybrid table their time filters, so that each row is read once.
///
/// A boundary only keeps apart the offline and the realtime copies of the same rows. So members are
/// first put into groups whose rows may overlap, and a group that lacks either type is read whole.
/// A group whose offline members give no boundary loses them, with a 305. Fails if the members of
/// one group count time differently.
[[nodiscard]] QueryStatus cut_hybrid(const NamedTable& named, QueryRoute& route);

}  // namespace cuvee
