#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "broker/base/json.h"

namespace cuvee {

/// Bounds on the bytes of servers' replies to one single-stage query.
struct ResponseSizeLimits {
  std::optional<std::int64_t> server_bytes;  ///< maxServerResponseSizeBytes
  /// maxQueryResponseSizeBytes, which the servers share equally unless `server_bytes` is set.
  std::optional<std::int64_t> query_bytes;

  [[nodiscard]] bool is_set() const { return server_bytes || query_bytes; }
  bool operator==(const ResponseSizeLimits&) const = default;
};

/// Pinot's `query` object, of a table or a logical table.
struct QueryConfig {
  std::optional<std::int64_t> timeout_ms;
  std::optional<bool> uses_approximate_functions;
  /// Maps an SQL expression to the expression that replaces it.
  std::map<std::string, std::string> expression_overrides;
  ResponseSizeLimits response_size;

  /// Reads the key `query` of a table's or logical table's config, which may lack it.
  [[nodiscard]] static Result<QueryConfig> from_table_json(const Json& json);
  bool operator==(const QueryConfig&) const = default;
};

/// Reads "10M", "1.5GB" or "128". The units are powers of 1024.
[[nodiscard]] std::optional<std::int64_t> parse_data_size(std::string_view written);

}  // namespace cuvee
