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
#include "sim/check/record/disturbances.h"
#include "sim/check/record/intent.h"
#include "sim/check/record/wire_log.h"

namespace cuvee::sim::check {

/// The `quota` invariant. A query counts as admitted if a server was asked for it.
class QuotaWatch {
 public:
  /// Both must outlive it.
  QuotaWatch(const Topology& topology, const Disturbances& disturbances)
      : topology_(topology), disturbances_(disturbances) {}

  void on_znode(std::string_view cluster, std::string_view path, const std::string* data,
                Instant now);
  /// A broker that starts again has forgotten what it admitted.
  void on_start(std::string_view broker);
  [[nodiscard]] std::optional<std::string> on_end(const std::string& broker, const Intent& intent,
                                                  Instant began,
                                                  const std::deque<Exchange>& exchanges);
  /// The records that now set a rate, as they would be without it.
  [[nodiscard]] std::vector<ZnodeWrite> lifts() const;

 private:
  using Ids = std::set<std::string>;

  struct Cluster {
    NameMap<Timeline<std::optional<double>>> rates;  ///< By the path of the record that sets one.
    NameMap<std::string> lifted;                     ///< Likewise.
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
  const Disturbances& disturbances_;
  NameMap<Cluster> clusters_;
  NameMap<NameMap<std::deque<Admission>>> admissions_;  ///< By broker and path, earliest first.
};

}  // namespace cuvee::sim::check
