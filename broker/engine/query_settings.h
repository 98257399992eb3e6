#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "broker/base/policy.h"
#include "broker/data/query_error.h"
#include "broker/helix/query_config.h"
#include "broker/sql/options.h"

namespace cuvee {

/// A query that, as in Pinot, gets an HTTP error in place of a response.
struct Rejection {
  int http_status = 500;
  std::string message;
};

/// The options that the engine acts on, read once. The planner reads those that shape a plan.
struct QuerySettings {
  bool is_multi_stage = false;
  bool across_clusters = false;
  bool drops_results = false;
  bool trace = false;
  bool skips_empty_groups = false;
  /// Each of the following is unset if the query leaves it to its table or to the broker.
  std::optional<std::int64_t> timeout_ms;
  std::optional<bool> uses_fixed_replica;
  std::optional<bool> keeps_column_types;  ///< autoRewriteAggregationType
  std::optional<std::string> database;
  std::optional<std::string> sampler;
  ResponseSizeLimits response_size;
};

using SettingsError = std::variant<QueryError, Rejection>;

/// Fails for an option that is misspelt, has a value that cannot be meant, or would change Pinot's
/// answer in a way that this broker does not follow.
[[nodiscard]] Result<QuerySettings, SettingsError> read_query_settings(const QueryOptions& options,
                                                                       Policy policy);

}  // namespace cuvee
