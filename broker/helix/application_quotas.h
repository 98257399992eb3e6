#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "broker/helix/cluster_paths.h"
#include "broker/helix/record.h"

namespace cuvee {

/// A cluster's limits on queries a second, by the query option applicationName. A rate of zero or
/// less sets no limit.
struct ApplicationQuotas {
  NameMap<double> rates;

  [[nodiscard]] static std::string path(const ClusterPaths& paths);
  /// The application's own rate, or else the default in the cluster's config.
  [[nodiscard]] std::optional<double> rate_of(std::string_view application,
                                              const StringMap& cluster_config) const;

  /// Entries that are not numbers are left out.
  [[nodiscard]] static Result<ApplicationQuotas> from_record(const Record& record);
  [[nodiscard]] Record to_record() const;
};

/// Reads a rate in queries a second. Returns nothing unless the text is a finite number.
[[nodiscard]] std::optional<double> parse_query_rate(const std::string& text);

}  // namespace cuvee
