#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "broker/data/query_error.h"
#include "broker/data/time_zone.h"
#include "broker/routing/table_routes.h"
#include "broker/wire/request.h"

namespace cuvee {

/// Where a hybrid table is cut: offline rows up to and at it, and realtime rows after it.
struct TimeBoundary {
  std::string column;
  /// The boundary as the column stores it. A TIMESTAMP is given as its milliseconds, since a server
  /// would read its text in a zone of its own.
  std::string value;
  std::int64_t milliseconds = 0;
  bool is_timestamp = false;

  /// The boundary as Pinot shows it to a person.
  [[nodiscard]] std::string display(DefaultZone zone) const {
    return is_timestamp ? zone.format(milliseconds) : value;
  }

  [[nodiscard]] Expression filter_for(TableType type) const;
  /// Fails if that table has no such column, or spells the boundary differently.
  [[nodiscard]] QueryStatus check_fits(const std::string& cluster,
                                       const TableSnapshot& table) const;
};

/// The time boundary of an offline table. Gives nothing if the table has no usable time column, or
/// no routed segment with a time.
[[nodiscard]] std::optional<TimeBoundary> time_boundary_of(const TableRoutes& routes);

}  // namespace cuvee
