#include "fakes/server/query/request_options.h"

#include <fmt/core.h>

#include "broker/base/containers.h"
#include "broker/base/error_prefix.h"
#include "broker/base/text.h"

namespace cuvee::fakes {

namespace {

struct NumberOption {
  std::int64_t RequestOptions::* member;
  const char* option;
  const char* property;  ///< The name after "pinot.server.query.executor.".
  bool must_be_positive;
};

constexpr NumberOption number_options[] = {
    {&RequestOptions::timeout_ms, "timeoutMs", "timeout", true},
    {&RequestOptions::groups_limit, "numGroupsLimit", "num.groups.limit", true},
    {&RequestOptions::segment_trim_size_min, "minSegmentGroupTrimSize",
     "min.segment.group.trim.size", false},
    {&RequestOptions::server_trim_size_min, "minServerGroupTrimSize", "min.server.group.trim.size",
     false},
    {&RequestOptions::trim_threshold, "groupTrimThreshold", "groupby.trim.threshold", false},
    {&RequestOptions::response_bytes_max, "maxServerResponseSizeBytes", nullptr, true},
};

constexpr std::pair<bool RequestOptions::*, const char*> flag_options[] = {
    {&RequestOptions::null_handling, "enableNullHandling"},
    {&RequestOptions::final_result, "serverReturnFinalResult"},
    {&RequestOptions::final_result_unpartitioned, "serverReturnFinalResultKeyUnpartitioned"},
    {&RequestOptions::accurate_without_order, "accurateGroupByWithoutOrderBy"},
    {&RequestOptions::ignore_missing_segments, "ignoreMissingSegments"},
    {&RequestOptions::skips_upsert, "skipUpsert"},
};

}  // namespace

Result<std::int64_t> read_number_setting(std::string_view key, std::string_view text,
                                         bool must_be_positive) {
  const Result<Value> number = parse_value(Type::int64, text);
  if (!number || (must_be_positive && number->as_integer() < 1)) {
    return invalid(fmt::format("{} must be a number{}, got: {}", key,
                               must_be_positive ? " between 1 and 2^63-1" : "", text));
  }
  return number->as_integer();
}

Result<RequestOptions> RequestOptions::from_config(
    const std::map<std::string, std::string>& config) {
  RequestOptions options;
  for (const auto& [member, option, property, must_be_positive] : number_options) {
    const auto found = property == nullptr
                           ? config.end()
                           : config.find(std::string("pinot.server.query.executor.") + property);
    if (found != config.end()) {
      CUVEE_ASSIGN(options.*member,
                   read_number_setting(found->first, found->second, must_be_positive));
    }
  }
  if (const auto name = find_value(config, std::string(DefaultZone::property))) {
    CUVEE_ASSIGN(options.zone, prefixed(DefaultZone::named(*name), "{}: ", DefaultZone::property));
  }
  return options;
}

Result<RequestOptions> RequestOptions::for_query(const PinotQuery& query) const {
  RequestOptions options = *this;
  for (const auto& [member, option, property, must_be_positive] : number_options) {
    if (const auto found = query.options.find(option); found != query.options.end()) {
      CUVEE_ASSIGN(options.*member, read_number_setting(option, found->second, must_be_positive));
    }
  }
  for (const auto& [member, option] : flag_options) {
    if (const auto found = query.options.find(option); found != query.options.end()) {
      options.*member = equals_ignoring_case(found->second, "true");
    }
  }
  return options;
}

}  // namespace cuvee::fakes
