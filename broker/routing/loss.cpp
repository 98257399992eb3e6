#include "broker/routing/loss.h"

#include <fmt/format.h>

#include "broker/base/assert.h"
#include "broker/helix/table_name.h"

namespace cuvee {
namespace {

std::string describe_unavailable_segments(const Loss& loss) {
  const bool is_logical = loss.reach == Loss::Reach::logical_table;
  return fmt::format(
      "{} segments unavailable{}: [{}], with routing policy: {} [{}]{}{}{}", loss.segment_count,
      loss.segment_count > loss.segments.size() ? fmt::format(", sampling {}", loss.segments.size())
                                                : "",
      fmt::join(loss.segments, ", "), loss.detail,
      table_type_of(loss.table) == TableType::realtime ? "realtime" : "offline",
      is_logical ? fmt::format(", in table {} of cluster '{}'", loss.table, loss.cluster) : "",
      loss.server.empty() ? "" : ", on " + loss.server,
      loss.is_in_shard && !is_logical ? fmt::format(", in cluster '{}'", loss.cluster) : "");
}

}  // namespace

QueryError describe(const Loss& loss) {
  using enum Loss::Kind;
  const auto say = [&loss](ErrorCode code, std::string_view sentence) {
    return QueryError{
        code, fmt::format(fmt::runtime(sentence), fmt::arg("table", loss.table),
                          fmt::arg("cluster", loss.cluster), fmt::arg("server", loss.server),
                          fmt::arg("count", loss.segment_count), fmt::arg("detail", loss.detail))};
  };
  switch (loss.kind) {
    case local_cluster_unavailable:
      return say(ErrorCode::remote_cluster_unavailable,
                 "Cluster '{cluster}' is not connected. Query results may be incomplete.");
    case remote_cluster_unavailable:
      return say(ErrorCode::remote_cluster_unavailable,
                 "Remote cluster '{cluster}' is not connected. Query results may be incomplete.");
    case member_missing:
      return say(
          ErrorCode::table_does_not_exist,
          loss.cluster.empty()
              ? "Table {table}, a member of logical table '{detail}', does not exist in any cluster"
              : "Table {table}, a member of logical table '{detail}', does not exist in cluster "
                "'{cluster}'");
    case shard_table_missing:
      return say(ErrorCode::table_does_not_exist,
                 "Physical table '{table}' does not exist in cluster '{cluster}'{detail}");
    case table_unreadable:
      return say(ErrorCode::broker_resource_missing,
                 "Table {table} of cluster '{cluster}' cannot be routed: {detail}");
    case table_disabled:
      if (loss.reach != Loss::Reach::sole_table) {
        return say(ErrorCode::table_is_disabled,
                   "{table} Table is disabled in cluster '{cluster}'");
      }
      return {ErrorCode::table_is_disabled,
              fmt::format("{}{}", error_name(ErrorCode::table_is_disabled),
                          loss.is_in_shard ? fmt::format(", in cluster '{}'", loss.cluster) : "")};
    case segment_times_unread:
      return say(
          ErrorCode::segment_unavailable,
          "Table {table} of cluster '{cluster}' is left out, because it has just become half "
          "of a hybrid table and the times of its segments are still being read");
    case no_time_boundary:
      return say(ErrorCode::segment_unavailable,
                 "{count} segments of table {table} in cluster '{cluster}' are left out, because "
                 "the hybrid table has no time boundary");
    case segments_unavailable:
      return {ErrorCode::segment_unavailable, describe_unavailable_segments(loss)};
    case upsert_unheard:
      return say(ErrorCode::segment_unavailable,
                 "Upsert table {table} may lack the keys of new segments: the state of cluster "
                 "'{cluster}' was last known to be current {detail} ago");
    case server_offline:
      return say(ErrorCode::segment_unavailable,
                 "Server {server} of cluster '{cluster}' is offline");
    case server_silent:
    case server_unreachable:
    case server_error:
      break;
  }
  CUVEE_ASSERT(false, "the losses of requests are described together");
  return {};
}

}  // namespace cuvee
