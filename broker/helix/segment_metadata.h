#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/helix/record.h"

namespace cuvee {

/// The partitions of one column in which a segment has rows.
struct ColumnPartitions {
  std::string column;
  std::vector<std::int64_t> numbers;
  std::string function = {};
  std::int64_t partition_count = 0;
  std::string function_config = {};  ///< JSON text, or empty.

  bool operator==(const ColumnPartitions&) const = default;
};

/// The simple field of a segment's metadata that holds its partitions, as JSON.
inline constexpr const char* segment_partitions_key = "segment.partition.metadata";
/// Returns an entry for each column. Entries that cannot be read are left out.
[[nodiscard]] std::vector<ColumnPartitions> parse_segment_partitions(std::string_view text);

/// A segment's `$partitionId`: "<column>_<number>" for each partition that it has rows of.
[[nodiscard]] std::vector<std::string> partition_ids(const std::vector<ColumnPartitions>& columns);

/// A segment's record in ZooKeeper, which Pinot calls SegmentZKMetadata. Times are milliseconds
/// since 1970.
struct SegmentMetadata {
  std::string name;
  std::optional<std::int64_t> total_docs;  ///< A consuming segment has none.
  std::optional<std::int64_t> crc;         ///< Changes when the segment is refreshed.
  std::optional<std::int64_t> size_bytes;
  /// The range of the time column, if the table has one.
  std::optional<std::int64_t> start_time_ms;
  std::optional<std::int64_t> end_time_ms;
  std::optional<std::int64_t> creation_time_ms;
  std::optional<std::int64_t> push_time_ms;  ///< When the segment was first uploaded.
  std::optional<std::int64_t> refresh_time_ms;
  std::string download_url;
  std::string realtime_status;  ///< "IN_PROGRESS", "DONE", "UPLOADED", or "" if offline.
  /// An entry for each partitioned column. An entry that cannot be read is left out, and so prunes
  /// nothing.
  std::vector<ColumnPartitions> partitions;

  [[nodiscard]] static Result<SegmentMetadata> from_record(const Record& record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const SegmentMetadata&) const = default;
};

enum class LineageState { in_progress, completed, reverted };

/// Pinot's name for the state, such as "IN_PROGRESS".
[[nodiscard]] std::string_view to_string(LineageState state);

struct LineageEntry {
  std::vector<std::string> from;
  std::vector<std::string> to;
  LineageState state = LineageState::in_progress;
  std::int64_t time_ms = 0;  ///< When the state last changed.

  /// The segments of this entry that queries must not read.
  [[nodiscard]] const std::vector<std::string>& hidden() const {
    return state == LineageState::completed ? from : to;
  }
  bool operator==(const LineageEntry&) const = default;
};

/// A table's log of segment replacements.
struct Lineage {
  std::string table;
  NameMap<LineageEntry> entries;  ///< Keyed by the entry's id.

  /// The segments that were replaced, and the new segments of replacements that have not completed.
  [[nodiscard]] std::set<std::string, std::less<>> hidden_segments() const;

  [[nodiscard]] static Result<Lineage> from_record(const Record& record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const Lineage&) const = default;
};

}  // namespace cuvee
