#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "broker/helix/application_quotas.h"
#include "sim/check/record/timeline.h"

namespace cuvee::sim::check {

/// The query rates that one cluster has set, and the brokers that have shared them.
class RateHistory {
 public:
  /// Whatever may have a rate. A table's name has its type.
  struct Subject {
    enum class Kind { database, table, logical_table, application };
    Kind kind;
    std::string name;

    auto operator<=>(const Subject&) const = default;
  };

  void on_znode(std::string_view path, const std::string* data, Instant now);

  /// Whether the subject's own record has ever set a rate.
  [[nodiscard]] bool has_had_own_rate(const Subject& subject) const;
  /// The most that a broker may take its share of the subject's own rate to be within the window.
  /// Nothing if there was a moment without one. Requires has_had_own_rate().
  [[nodiscard]] std::optional<double> largest_share(const Subject& subject,
                                                    TimeWindow window) const;
  /// The least that the broker with that id may take its share to be, the cluster's default rates
  /// included. Nothing if no rate applied at any moment.
  [[nodiscard]] std::optional<double> smallest_share(const Subject& subject, TimeWindow window,
                                                     const std::string& broker_id) const;
  /// By path, each record that now sets a rate, encoded without that rate.
  [[nodiscard]] const NameMap<std::string>& lifted() const { return lifted_; }

 private:
  using Ids = std::set<std::string>;

  void set_applications(ApplicationQuotas quotas, Instant now);
  void on_rate_record(const Subject& subject, std::string_view path, const std::string* data,
                      Instant now);
  [[nodiscard]] std::optional<double> lowest_rate(const Subject& subject, TimeWindow window) const;

  std::map<Subject, Timeline<std::optional<double>>> rates_;
  NameMap<std::string> lifted_;
  Timeline<ApplicationQuotas> applications_;
  Timeline<StringMap> cluster_config_;
  Timeline<Ids> live_brokers_;
  Timeline<NameMap<Ids>> serving_brokers_;  ///< By table.
};

}  // namespace cuvee::sim::check
