#pragma once

#include "broker/protocol/request.h"
#include "broker/routing/assign.h"

namespace cuvee {

/// A server of an upsert table also reads, unasked, every segment that it has just loaded: even one
/// of a partition that another server is asked for, whose rows would then count twice. This narrows
/// the filter to the assignment's own partitions, which servers settle once for each segment.
void keep_to_own_partitions(const TableRoutes& routes, const Assignment& assignment,
                            PinotQuery& query);

}  // namespace cuvee
