#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "broker/helix/segment_metadata.h"

namespace cuvee {

/// What routing uses of a segment's metadata. Whatever cannot be true of a segment is left unknown,
/// so that it prunes nothing, moves no time boundary and names no upsert partition.
struct SegmentSummary {
  std::optional<std::int64_t> rows;
  /// The range of the time column, in milliseconds since 1970.
  std::optional<std::int64_t> start_time_ms;
  std::optional<std::int64_t> end_time_ms;
  /// The segment's partitions, or null if none are known. Segments of equal partitions share one
  /// list.
  std::shared_ptr<const std::vector<ColumnPartitions>> partitions;
  /// The metadata of a segment that is not committed says nothing reliable about its rows.
  bool is_committed = true;

  bool operator==(const SegmentSummary& other) const;
};

/// Pinot takes a segment's times from the start of 1971 to the start of 2071.
inline constexpr std::int64_t pinot_time_ms_min = 31'536'000'000;
inline constexpr std::int64_t pinot_time_ms_max = 3'187'296'000'000;

/// Decodes segment metadata into summaries, and keeps one copy of each list of partitions.
class SegmentSummaryReader {
 public:
  /// Fails only for bytes that are not a record with an id.
  [[nodiscard]] Result<SegmentSummary> read(std::string_view bytes);

 private:
  std::shared_ptr<const std::vector<ColumnPartitions>> partitions_of(std::string_view json);

  NameMap<std::shared_ptr<const std::vector<ColumnPartitions>>> partitions_by_json_;
};

}  // namespace cuvee
