#pragma once

#include "broker/data/column.h"
#include "broker/data/time_zone.h"

namespace cuvee {

/// Responses print a TIMESTAMP in UTC. This moves each so that it prints as the time in `zone`.
void show_in_zone(Batch& rows, DefaultZone zone);

}  // namespace cuvee
