#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/data/column.h"
#include "broker/data/query_error.h"

namespace cuvee {

/// The keys of a reply's metadata, by their ids on the wire.
enum class MetadataKey : std::int32_t {
  table = 1,
  docs_scanned = 2,
  entries_scanned_in_filter = 3,
  entries_scanned_post_filter = 4,
  segments_queried = 5,
  segments_processed = 6,
  segments_matched = 7,
  consuming_segments_queried = 8,
  min_consuming_freshness_ms = 9,
  total_docs = 10,
  groups_limit_reached = 11,
  time_used_ms = 12,
  trace_info = 13,
  request_id = 14,
  resizes = 15,
  resize_time_ms = 16,
  thread_cpu_time_ns = 17,
  system_activities_cpu_time_ns = 18,
  response_serialization_cpu_time_ns = 19,
  segments_pruned_by_server = 20,
  segments_pruned_invalid = 21,
  segments_pruned_by_limit = 22,
  segments_pruned_by_value = 23,
  explain_empty_filter_segments = 24,
  explain_match_all_filter_segments = 25,
  consuming_segments_processed = 26,
  consuming_segments_matched = 27,
  groups_warning_limit_reached = 35,
  thread_memory_bytes = 36,
  response_serialization_memory_bytes = 37,
  sorted = 38,
  groups_trimmed = 39,
  workload_name = 40,
  query_id = 41,
  // The keys from here on are newer than Pinot 1.5. Each says that the reply lacks rows.
  early_termination_reason = 42,
  incomplete_merge = 43,
  leaf_limit_reached = 44,
};

/// The counters, flags and texts of a server's reply. A flag is the number 0 or 1 here, whatever
/// its form on the wire. The texts are table, trace_info, workload_name, query_id and
/// early_termination_reason.
struct Metadata {
  std::map<MetadataKey, std::int64_t> numbers;
  std::map<MetadataKey, std::string> texts;

  /// Zero when absent.
  [[nodiscard]] std::int64_t number(MetadataKey key) const;
  [[nodiscard]] bool flag(MetadataKey key) const { return number(key) != 0; }

  bool operator==(const Metadata&) const = default;
};

/// A server's reply to one request, which Pinot calls a DataTable: rows, errors and metadata.
struct DataTable {
  /// Absent in a reply that has only errors. If there are no rows, the column types may be wrong.
  std::optional<Batch> rows;
  /// There is at most one error for each code. Errors can come together with rows.
  std::vector<QueryError> errors;
  Metadata metadata;
  /// Whether null bitmaps are written although no column has a null, as under null handling.
  bool has_null_bitmaps = false;

  bool operator==(const DataTable&) const = default;
};

inline constexpr std::size_t data_table_bytes_max = std::size_t{1} << 30;

/// Encodes version 4, without the frame's length. Fails past data_table_bytes_max, and for a
/// BYTES_ARRAY column with rows, which the format cannot hold.
[[nodiscard]] Result<std::string> encode_data_table(const DataTable& table);
[[nodiscard]] Result<DataTable> decode_data_table(std::string_view bytes);
/// Decodes only the metadata, which is cheap. It serves to match a reply to its request.
[[nodiscard]] Result<Metadata> decode_data_table_metadata(std::string_view bytes);
/// The row count that the header claims, or zero. It serves to estimate the work of decoding.
[[nodiscard]] std::size_t data_table_row_count(std::string_view bytes);

}  // namespace cuvee
