#include "broker/engine/query_settings.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "broker/base/containers.h"
#include "broker/base/probe.h"
#include "broker/base/text.h"

namespace cuvee {
namespace {

/// As in Pinot, any value but "true" is false.
std::optional<bool> flag_option(const QueryOptions& options, std::string_view name) {
  const std::optional<std::string> text = find_value(options, name);
  return text ? std::optional(equals_ignoring_case(*text, "true")) : std::nullopt;
}

Result<std::optional<std::int64_t>, Refusal> positive_option(const QueryOptions& options,
                                                             std::string_view name) {
  const std::optional<std::string> text = find_value(options, name);
  std::int64_t number = 0;
  if (text && (!absl::SimpleAtoi(*text, &number) || number <= 0)) {
    return Refusal(Rejection{
        500, fmt::format("{} must be a number between 1 and 2^63-1, got: {}", name, *text)});
  }
  return text ? std::optional(number) : std::nullopt;
}

std::optional<std::string> find_mistake(const QueryOptions& options, const Habits& habits) {
  // Taken as false, a `yes` would give the local rows alone, unflagged.
  if (const auto text = find_value(options, "enableMultiClusterRouting");
      text && to_lower(*text) != "true" && to_lower(*text) != "false") {
    return "enableMultiClusterRouting must be true or false, got: " + *text;
  }
  for (const auto& [name, value] : options) {
    // Beside the option itself, a similar name is no slip, and does no harm.
    if (const auto intended = intended_option(name, value);
        intended && !options.contains(*intended) && !habits.ignores_misspelt_options) {
      CUVEE_PROBE("options.misspelt");
      return fmt::format("Unknown option '{}'. Did you mean {}?", name, *intended);
    }
  }
  return std::nullopt;
}

std::optional<std::string> find_unsupported(const QueryOptions& options, bool is_multi_stage) {
  if (flag_option(options, "getCursor").value_or(false)) {
    return "getCursor is not supported: this broker has no cursors. Page with LIMIT and OFFSET";
  }
  for (const char* name :
       {"multiStageLeafLimit", "liteModeLeafStageLimit", "liteModeLeafStageFanOutAdjustedLimit"}) {
    if (is_multi_stage && options.contains(name)) {
      return fmt::format("{} is not supported: it would drop rows without a flag", name);
    }
  }
  return std::nullopt;
}

}  // namespace

Result<QuerySettings, Refusal> read_query_settings(const QueryOptions& options,
                                                   const Habits& habits) {
  const auto is_true = [&](std::string_view name) {
    return flag_option(options, name).value_or(false);
  };
  QuerySettings settings{.is_multi_stage = is_true("useMultistageEngine"),
                         .across_clusters = is_true("enableMultiClusterRouting"),
                         .drops_results = is_true("dropResults"),
                         .trace = is_true("trace"),
                         .skips_empty_groups = is_true("filteredAggregationsSkipEmptyGroups"),
                         .uses_fixed_replica = flag_option(options, "useFixedReplica"),
                         .keeps_column_types = flag_option(options, "autoRewriteAggregationType"),
                         .database = find_value(options, "database"),
                         .sampler = find_value(options, "sampler"),
                         .skip_unavailable_shards = find_value(options, "skip_unavailable_shards"),
                         .skip_unused_shards = find_value(options, "optimize_skip_unused_shards")};
  CUVEE_ASSIGN(settings.timeout_ms, positive_option(options, "timeoutMs"));
  if (!settings.is_multi_stage) {
    ResponseSizeLimits& size = settings.response_size;
    CUVEE_ASSIGN(size.server_bytes, positive_option(options, "maxServerResponseSizeBytes"));
    CUVEE_ASSIGN(size.query_bytes, positive_option(options, "maxQueryResponseSizeBytes"));
  }
  for (const std::optional<std::string>& problem :
       {find_mistake(options, habits), find_unsupported(options, settings.is_multi_stage)}) {
    if (problem) {
      return Refusal(named_error(ErrorCode::query_validation, *problem));
    }
  }
  return settings;
}

}  // namespace cuvee
