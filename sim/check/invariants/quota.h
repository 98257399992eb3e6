#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/helix/record.h"
#include "sim/check/record/fault_history.h"
#include "sim/check/record/query_record.h"

namespace cuvee::sim::check {

/// Checks the `quota` invariant. It follows the records that set query rates and the brokers that
/// share them, and counts what each broker admits. A query counts as admitted if a server was asked
/// for it.
class QuotaCheck {
 public:
  /// The arguments must outlive this object.
  QuotaCheck(const Topology& topology, const FaultHistory& faults)
      : topology_(topology), faults_(faults) {}

  void on_znode(std::string_view cluster, std::string_view path, const std::string* data,
                Instant now);
  /// A broker that starts again has forgotten what it admitted.
  void on_start(std::string_view broker);
  [[nodiscard]] std::optional<std::string> on_end(const QueryRecord& query);
  /// The records that now set a rate, as they would be without it.
  [[nodiscard]] std::vector<ZnodeWrite> lifts() const;

 private:
  using Ids = std::set<std::string>;

  struct Cluster {
    NameMap<Timeline<std::optional<double>>> rates;  ///< By the path of the record that sets one.
    /// By path, each record that now sets a rate, encoded without that rate.
    NameMap<std::string> lifted;
    Timeline<Ids> live_brokers;
    Timeline<NameMap<Ids>> serving_brokers;  ///< By table.
  };

  struct Admission {
    Instant earliest;
    Instant latest;
  };

  [[nodiscard]] std::optional<std::string> admit(const std::string& broker, const std::string& path,
                                                 Admission admission);
  /// The most that a broker may take its share to be in that time; nothing if it may have no limit.
  [[nodiscard]] static std::optional<double> largest_share(const Cluster& cluster,
                                                           const std::string& path, Instant from,
                                                           Instant until);

  const Topology& topology_;
  const FaultHistory& faults_;
  NameMap<Cluster> clusters_;
  NameMap<NameMap<std::deque<Admission>>> admissions_;  ///< By broker and path, earliest first.
};

}  // namespace cuvee::sim::check
