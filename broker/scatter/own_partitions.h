#pragma once

#include "broker/helix/pinot_version.h"
#include "broker/routing/assign.h"
#include "broker/wire/request.h"

namespace cuvee {

/// The segments that the assignment's server has in units which it is not asked for.
[[nodiscard]] std::vector<std::string> segments_held_besides(const TableRoutes& routes,
                                                             const Assignment& assignment);

/// A server of an upsert table also reads, unasked, every segment that it has just loaded: even one
/// of a partition that another server is asked for, whose rows would then count twice. This narrows
/// the filter to the assignment's own partitions, which servers settle once for each segment.
///
/// A filter cannot name a partition whose number is unknown, or before Pinot 1.5 one that is not in
/// its segments' names. It then leaves out the known segments of other partitions. The result is
/// false if that may not suffice: another server is asked too, so a reply that covers unknown
/// segments cannot be trusted.
[[nodiscard]] bool keep_to_own_partitions(const TableRoutes& routes, const Assignment& assignment,
                                          PinotVersion version, PinotQuery& query);

}  // namespace cuvee
