#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>

#include "broker/compute/evaluator.h"

namespace cuvee::fakes {

/// How a request is to be run. The request's own options override the server's config, which
/// overrides Pinot's defaults.
struct RequestOptions {
  std::int64_t timeout_ms = 15'000;
  std::int64_t groups_limit = 100'000;
  // Trimming is off at zero and below.
  std::int64_t segment_trim_size_min = -1;
  std::int64_t server_trim_size_min = 5'000;
  std::int64_t trim_threshold = 1'000'000;
  std::int64_t response_bytes_max = std::numeric_limits<std::int64_t>::max();
  bool null_handling = false;
  bool final_result = false;
  bool final_result_unpartitioned = false;
  bool accurate_without_order = false;
  bool ignore_missing_segments = false;
  bool skips_upsert = false;
  DefaultZone zone;

  [[nodiscard]] Semantics semantics() const {
    return {.null_handling = null_handling, .zone = zone};
  }

  // Reads the server's config. An error names the key at fault.
  [[nodiscard]] static Result<RequestOptions> from_config(
      const std::map<std::string, std::string>& config);
  [[nodiscard]] Result<RequestOptions> for_query(const PinotQuery& query) const;
};

/// Reads the whole number of a setting or an option. With `must_be_positive`, it must be at least
/// 1.
[[nodiscard]] Result<std::int64_t> read_number_setting(std::string_view key, std::string_view text,
                                                       bool must_be_positive);

}  // namespace cuvee::fakes
