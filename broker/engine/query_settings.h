#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

#include "broker/data/query_error.h"
#include "broker/helix/query_config.h"
#include "broker/routing/habits.h"
#include "broker/sql/options.h"

namespace cuvee {

/// A query that, as in Pinot, gets an HTTP error in place of a response.
struct Rejection {
  int http_status = 500;
  std::string message;
};

enum class Dialect : std::uint8_t { single_stage, multi_stage };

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
  /// These two are read only by a query that calls cluster().
  std::optional<std::string> skip_unavailable_shards;
  std::optional<std::string> skip_unused_shards;

  [[nodiscard]] Dialect dialect() const {
    return is_multi_stage ? Dialect::multi_stage : Dialect::single_stage;
  }
};

/// Why a query is not answered: an exception in its response, or an HTTP error.
using Refusal = std::variant<QueryError, Rejection>;

/// The first stage of a query. It fails for an option that is misspelt, has a value that cannot be
/// meant, or would change Pinot's answer in a way that this broker does not follow.
[[nodiscard]] Result<QuerySettings, Refusal> read_query_settings(const QueryOptions& options,
                                                                 const Habits& habits);

}  // namespace cuvee
