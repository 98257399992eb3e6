#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/data/column.h"
#include "broker/data/query_error.h"
#include "broker/wire/data_table.h"

namespace cuvee {

/// The CPU time and the memory that the servers of one table type spent on a query.
struct ResourceUsage {
  std::int64_t thread_cpu_ns = 0;
  std::int64_t system_cpu_ns = 0;
  std::int64_t serialization_cpu_ns = 0;
  std::int64_t thread_memory_bytes = 0;
  std::int64_t serialization_memory_bytes = 0;

  bool operator==(const ResourceUsage&) const = default;
};

struct QueryStatistics {
  std::int64_t docs_scanned = 0;
  std::int64_t total_docs = 0;
  std::int64_t entries_scanned_in_filter = 0;
  std::int64_t entries_scanned_post_filter = 0;
  std::int64_t servers_queried = 0;
  std::int64_t servers_responded = 0;
  std::int64_t segments_queried = 0;
  std::int64_t segments_processed = 0;
  std::int64_t segments_matched = 0;
  std::int64_t consuming_segments_queried = 0;
  std::int64_t consuming_segments_processed = 0;
  std::int64_t consuming_segments_matched = 0;
  std::int64_t min_consuming_freshness_ms = 0;
  std::int64_t segments_pruned_by_broker = 0;
  std::int64_t segments_pruned_by_server = 0;
  std::int64_t segments_pruned_invalid = 0;
  std::int64_t segments_pruned_by_limit = 0;
  std::int64_t segments_pruned_by_value = 0;
  std::int64_t reduce_time_ms = 0;
  std::int64_t explain_empty_filter_segments = 0;
  std::int64_t explain_match_all_filter_segments = 0;
  ResourceUsage offline;
  ResourceUsage realtime;
  bool groups_limit_reached = false;
  bool groups_warning_limit_reached = false;
  bool groups_trimmed = false;

  /// Adds one reply's counters and flags. It does not count the server.
  void add(const Metadata& reply, bool is_realtime);

  bool operator==(const QueryStatistics&) const = default;
};

/// The fields that only the multi-stage engine's responses have.
struct MultiStageStatistics {
  std::int64_t groups = 0;
  bool join_limit_reached = false;
  std::int64_t max_rows_in_join = 0;
  bool window_limit_reached = false;
  std::int64_t max_rows_in_window = 0;
  std::int64_t max_rows_in_operator = 0;
  std::string stage_stats_json = "{}";

  bool operator==(const MultiStageStatistics&) const = default;
};

/// The body of a broker's answer to a query, with the fields of Pinot's JSON. The broker writes it,
/// and the simulator's clients read it back.
struct BrokerResponse {
  /// The result table. The cells of an OBJECT column are JSON text.
  std::optional<Batch> rows;
  /// The value of numRowsResultSet when the option dropResults has removed the rows.
  std::int64_t dropped_row_count = 0;
  std::vector<QueryError> errors;
  std::int64_t time_used_ms = 0;
  // An id that is absent is written as null.
  std::optional<std::string> request_id;
  std::optional<std::string> client_request_id;
  std::optional<std::string> broker_id;
  QueryStatistics statistics;
  std::optional<MultiStageStatistics> multi_stage;
  std::map<std::string, std::string> trace_info;
  std::vector<std::string> tables_queried;
  /// Fields that Pinot does not have, written last: each name with its value as JSON text.
  std::map<std::string, std::string> extensions;

  /// Pinot's partialResult: any error, or a limit on groups or joins that was reached.
  [[nodiscard]] bool is_partial() const;

  bool operator==(const BrokerResponse&) const = default;
};

/// Writes Pinot's fields in Pinot's order, on one line. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string to_json_text(const BrokerResponse& response);
/// Reads a response. Cells get the types that it declares, and those of an OBJECT column the type
/// that their JSON shows. Absent fields keep their defaults, and unknown ones become extensions.
[[nodiscard]] Result<BrokerResponse> parse_broker_response(std::string_view json_text);

}  // namespace cuvee
