#include "broker/helix/application_quotas.h"

#include <absl/strings/numbers.h>

#include <cmath>

#include "broker/base/containers.h"
#include "broker/base/json.h"

namespace cuvee {
namespace {

/// The znode's name, the record's id and the key of its one map.
constexpr const char* application_quotas_name = "applicationQuotas";

}  // namespace

std::string ApplicationQuotas::path(const ClusterPaths& paths) {
  return paths.at("PROPERTYSTORE/CONFIGS/CLUSTER", application_quotas_name);
}

std::optional<double> ApplicationQuotas::rate_of(std::string_view application,
                                                 const StringMap& cluster_config) const {
  const std::optional<double> own = find_value(rates, application);
  const auto common = find_value(cluster_config, "applicationMaxQueriesPerSecond");
  return own ? own : parse_query_rate(common.value_or(""));
}

Result<ApplicationQuotas> ApplicationQuotas::from_record(const Record& record) {
  ApplicationQuotas quotas;
  if (const auto entries = record.map_fields.find(application_quotas_name);
      entries != record.map_fields.end()) {
    for (const auto& [application, text] : entries->second) {
      if (const std::optional<double> rate = parse_query_rate(text)) {
        quotas.rates[application] = *rate;
      }
    }
  }
  return quotas;
}

Record ApplicationQuotas::to_record() const {
  Record record{.id = application_quotas_name};
  StringMap& entries = record.map_fields[application_quotas_name];
  for (const auto& [application, rate] : rates) {
    entries[application] = dump_json(rate);
  }
  return record;
}

std::optional<double> parse_query_rate(const std::string& text) {
  double rate = 0;
  return absl::SimpleAtod(text, &rate) && std::isfinite(rate) ? std::optional(rate) : std::nullopt;
}

}  // namespace cuvee
