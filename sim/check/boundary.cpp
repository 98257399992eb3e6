#include "sim/check/boundary.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/protocol/date_time_format.h"

namespace cuvee::sim::check {
namespace {

const Field* find_time_field(const History& history, const Source& source) {
  const TableConfig* config = source.history->config();
  if (config == nullptr) {
    return nullptr;
  }
  const auto& schemas = history.at(source.cluster).schemas;
  const auto found = schemas.find(raw_table_name(source.table));
  if (found == schemas.end()) {
    return nullptr;
  }
  const auto versions = found->second.during(always, never);
  const auto last = std::find_if(versions.rbegin(), versions.rend(),
                                 [](const auto& version) { return version.value.has_value(); });
  return last == versions.rend() ? nullptr : last->value->find(config->time_column);
}

std::string describe_cut(const Exchange& exchange) {
  return fmt::format("{} on {} is cut {}", exchange.table, exchange.server,
                     exchange.bound
                         ? fmt::format("at {} = {}", exchange.bound->column, exchange.bound->value)
                         : "nowhere");
}

}  // namespace

Result<std::optional<TimeBound>, Finding> boundary_on_wire(
    std::span<const Exchange* const> chosen) {
  if (chosen.empty()) {
    return std::optional<TimeBound>();
  }
  const Exchange& first = *chosen.front();
  for (const Exchange* other : chosen) {
    const bool is_other_half = table_type_of(other->table) != table_type_of(first.table);
    if (other->bound != first.bound || (is_other_half && !first.bound)) {
      return Finding{Finding::Stage::boundary,
                     "counted-once",
                     "it does not cut the hybrid table at one time boundary",
                     {describe_cut(first), describe_cut(*other)}};
    }
  }
  return first.bound;
}

std::optional<TimeBound> boundary_by_rule(const History& history, const Reading& reading,
                                          std::span<const Cover* const> covers) {
  std::optional<TimeBound> earliest;
  std::int64_t earliest_ms = INT64_MAX;
  for (std::size_t index = 0; index < covers.size(); ++index) {
    const Source& source = reading.sources[index];
    const Cover& cover = *covers[index];
    const Field* field = source.sets_boundary ? find_time_field(history, source) : nullptr;
    if (field == nullptr || !cover.exists || (!cover.boundary_ms && !cover.end_time_ms)) {
      continue;
    }
    const Result<DateTimeFormat> format = DateTimeFormat::of_cells(*field);
    if (!format) {
      continue;
    }
    const Duration step_back = cover.pushed_hourly && !format->is_in_days() ? 1h : 24h;
    const std::int64_t boundary_ms =
        cover.boundary_ms ? *cover.boundary_ms : *cover.end_time_ms - to_milliseconds(step_back);
    if (boundary_ms < earliest_ms) {
      earliest_ms = boundary_ms;
      earliest = {field->name, format->from_milliseconds(boundary_ms)};
    }
  }
  return earliest;
}

}  // namespace cuvee::sim::check
