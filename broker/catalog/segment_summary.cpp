#include "broker/catalog/segment_summary.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "broker/base/time.h"

namespace cuvee {
namespace {

constexpr std::size_t partition_lists_kept_max = 4096;

/// Pinot writes a negative number for one that it does not know.
std::optional<std::int64_t> known_number(const Record& record, std::string_view key) {
  const Result<std::optional<std::int64_t>> number = record.integer(key);
  return number && number->value_or(-1) >= 0 ? *number : std::nullopt;
}

/// Converts a time to milliseconds. Gives nothing for a unit that Java's TimeUnit lacks, or a time
/// later than Pinot takes.
std::optional<std::int64_t> to_plausible_ms(std::int64_t time, std::string_view unit) {
  static constexpr auto units =
      std::to_array<std::pair<std::string_view, std::chrono::nanoseconds>>({{"NANOSECONDS", 1ns},
                                                                            {"MICROSECONDS", 1us},
                                                                            {"MILLISECONDS", 1ms},
                                                                            {"SECONDS", 1s},
                                                                            {"MINUTES", 1min},
                                                                            {"HOURS", 1h},
                                                                            {"DAYS", 24h}});
  for (const auto& [name, length] : units) {
    if (name == unit && time <= pinot_time_ms_max * 1ms / length) {
      return time * length / 1ms;
    }
  }
  return std::nullopt;
}

void read_time_range(const Record& record, SegmentSummary& summary) {
  const std::string_view unit = record.text("segment.time.unit");
  const std::optional<std::int64_t> start = known_number(record, "segment.start.time");
  const std::optional<std::int64_t> end = known_number(record, "segment.end.time");
  const std::optional<std::int64_t> end_ms = end ? to_plausible_ms(*end, unit) : std::nullopt;
  if (end_ms <= 0 || start > end) {
    return;
  }
  if (summary.rows == 0) {
    // Pinot gives an empty segment the instant at which it was made. One with a longer range has
    // rows after all, or else the range is false.
    summary.rows = start && start < end ? std::nullopt : summary.rows;
    return;
  }
  summary.start_time_ms = start ? to_plausible_ms(*start, unit) : std::nullopt;
  summary.end_time_ms = end_ms;
}

bool can_be_true(const ColumnPartitions& held) {
  return !held.numbers.empty() && std::ranges::all_of(held.numbers, [&](std::int64_t number) {
    return number >= 0 && number < held.partition_count;
  });
}

}  // namespace

bool SegmentSummary::operator==(const SegmentSummary& other) const {
  return rows == other.rows && start_time_ms == other.start_time_ms &&
         end_time_ms == other.end_time_ms && is_committed == other.is_committed &&
         (partitions && other.partitions ? *partitions == *other.partitions
                                         : partitions == other.partitions);
}

Result<SegmentSummary> SegmentSummaryReader::read(std::string_view bytes) {
  CUVEE_ASSIGN(const Record record, decode_record(bytes));
  if (record.id.empty()) {
    return invalid("segment metadata has no id");
  }
  const std::string_view status = record.text("segment.realtime.status");
  SegmentSummary summary{.rows = known_number(record, "segment.total.docs"),
                         .partitions = partitions_of(record.text(segment_partitions_key)),
                         .is_committed = status != "IN_PROGRESS" && status != "COMMITTING"};
  read_time_range(record, summary);
  return summary;
}

std::shared_ptr<const std::vector<ColumnPartitions>> SegmentSummaryReader::partitions_of(
    std::string_view json) {
  if (const auto known = partitions_by_json_.find(json); known != partitions_by_json_.end()) {
    return known->second;
  }
  if (partitions_by_json_.size() >= partition_lists_kept_max) {
    partitions_by_json_.clear();
  }
  std::vector<ColumnPartitions> columns = parse_segment_partitions(json);
  std::erase_if(columns, [](const ColumnPartitions& held) { return !can_be_true(held); });
  auto& shared = partitions_by_json_[std::string(json)];
  if (!columns.empty()) {
    shared = std::make_shared<const std::vector<ColumnPartitions>>(std::move(columns));
  }
  return shared;
}

}  // namespace cuvee
