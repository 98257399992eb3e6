#pragma once

#include "broker/bind/relation.h"

namespace cuvee {

/// Applies make_zone_independent to every expression of a whole query.
[[nodiscard]] QueryStatus name_zone_in(Relation& query, DefaultZone zone);

}  // namespace cuvee
