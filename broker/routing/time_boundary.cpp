#include "broker/routing/time_boundary.h"

#include <fmt/core.h>

#include "broker/data/date_time_format.h"

namespace cuvee {

Expression TimeBoundary::filter_for(TableType type) const {
  return Expression::call(type == TableType::offline ? Op::less_or_equal : Op::greater,
                          {Expression::identifier(column), Expression::text(value)});
}

QueryStatus TimeBoundary::check_fits(const std::string& cluster, const TableSnapshot& table) const {
  const Field* field = table.schema->find(column);
  if (field == nullptr) {
    return named_error(ErrorCode::unknown_column,
                       fmt::format("Table '{}' of cluster '{}' lacks the time column '{}'",
                                   table.name, cluster, column));
  }
  const Result<DateTimeFormat> format = DateTimeFormat::of_cells(*field);
  if (format && format->from_milliseconds(milliseconds) != value) {
    return named_error(ErrorCode::query_validation,
                       fmt::format("Table '{}' of cluster '{}' holds the time column '{}' as {}, "
                                   "which is not the format of the time boundary {}",
                                   table.name, cluster, column, field->format, value));
  }
  return {};
}

std::optional<TimeBoundary> time_boundary_of(const TableRoutes& routes) {
  const TableSnapshot& table = *routes.table;
  const std::optional<std::int64_t> declared = table.ideal_state->time_boundary_ms;
  const Field* field =
      table.config && table.schema ? table.schema->find(table.config->time_column) : nullptr;
  if (field == nullptr || (!declared && !routes.end_time_ms)) {
    return std::nullopt;
  }
  const Result<DateTimeFormat> format = DateTimeFormat::of_cells(*field);
  if (!format) {
    return std::nullopt;
  }
  // The newest push may cover its last period only in part, so realtime answers for that.
  const Duration period = table.config->pushed_hourly && !format->is_in_days() ? 1h : 24h;
  const std::int64_t instant = declared ? *declared : *routes.end_time_ms - to_milliseconds(period);
  return TimeBoundary{.column = field->name,
                      .value = format->from_milliseconds(instant),
                      .milliseconds = instant,
                      .is_timestamp = field->type == Type::timestamp};
}

}  // namespace cuvee
