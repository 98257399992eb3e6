#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "broker/data/query_error.h"

namespace cuvee {

/// Rows that an answer should have and lacks, and why. Routing and execution record losses, and
/// only the response turns them into words.
struct Loss {
  enum class Kind : std::uint8_t {
    local_cluster_unavailable,
    remote_cluster_unavailable,
    member_missing,       ///< `detail` is its logical table. `cluster` is empty for "in any".
    shard_table_missing,  ///< `detail` ends the sentence.
    table_unreadable,     ///< `detail` is the problem.
    table_disabled,
    segment_times_unread,
    no_time_boundary,
    segments_unavailable,  ///< `detail` is the routing policy.
    upsert_unheard,        ///< `detail` is the age of the cluster's state.
    server_offline,
    // A request gave nothing, and no replica made up for it. `errors` says what happened.
    server_silent,
    server_unreachable,
    server_error,
  };

  /// How the query came to the table, which decides how much of the place a message must name.
  enum class Reach : std::uint8_t { sole_table, hybrid_table, logical_table };

  /// Whether the rest of the rows may be given without it.
  enum class Tolerance : std::uint8_t {
    by_dialect,
    skipped,  ///< In a shard, under skip_unavailable_shards; or in a system table.
    fatal,    ///< In any other shard of cluster() or clusterAllReplicas().
  };

  Kind kind = Kind::segments_unavailable;
  std::string cluster = {};
  std::string table = {};
  std::string server = {};
  std::string server_label = {};  ///< Pinot's name for a server and table type, as in server1_O.
  std::size_t segment_count = 0;
  std::vector<std::string> segments = {};  ///< The first few.
  std::string detail = {};
  std::vector<QueryError> errors = {};
  Reach reach = Reach::sole_table;
  bool is_in_shard = false;
  Tolerance tolerance = Tolerance::by_dialect;

  [[nodiscard]] bool is_of_cluster() const { return kind <= Kind::remote_cluster_unavailable; }
  [[nodiscard]] bool is_of_request() const { return kind >= Kind::server_silent; }
};

/// The exception for a loss that is not of a request, in Pinot's words where Pinot has any.
[[nodiscard]] QueryError describe(const Loss& loss);

}  // namespace cuvee
