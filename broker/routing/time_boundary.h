#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "broker/protocol/query_error.h"
#include "broker/protocol/request.h"
#include "broker/routing/table_routes.h"

namespace cuvee {

/// Where a hybrid table is cut: offline rows up to and at it, and realtime rows after it.
struct TimeBoundary {
  std::string column;
  std::string value;  ///< In the column's format.
  std::int64_t milliseconds = 0;

  [[nodiscard]] Expression filter_for(TableType type) const;
  /// Fails if that table has no such column, or spells the boundary differently.
  [[nodiscard]] QueryStatus check_fits(const std::string& cluster,
                                       const TableSnapshot& table) const;
};

/// Of an offline table. Nothing if it has no usable time column, or no routed segment with a time.
[[nodiscard]] std::optional<TimeBoundary> time_boundary_of(const TableRoutes& routes);

}  // namespace cuvee
