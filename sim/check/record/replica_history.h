#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/helix/resource_state.h"
#include "sim/check/record/timeline.h"

namespace cuvee::sim::check {

/// The states that one replica has had. A broker reads the two records apart, so it may combine any
/// recent value of one with any recent value of the other.
struct ReplicaLife {
  Timeline<ReplicaState> wanted;  ///< In the ideal state.
  Timeline<ReplicaState> actual;  ///< In the external view.
};

/// Where each partition of one resource has been. A replica that is not listed is `offline`.
class ReplicaHistory {
 public:
  using Lives = NameMap<ReplicaLife>;  ///< By instance id.

  void set_ideal_state(const std::optional<ResourceState>& state, Instant now) {
    follow(&ReplicaLife::wanted, state, now);
  }
  void set_external_view(const std::optional<ResourceState>& state, Instant now) {
    follow(&ReplicaLife::actual, state, now);
  }

  [[nodiscard]] const NameMap<Lives>& partitions() const { return partitions_; }
  [[nodiscard]] const Lives& of(std::string_view partition) const;

 private:
  void follow(Timeline<ReplicaState> ReplicaLife::* record,
              const std::optional<ResourceState>& state, Instant now);

  NameMap<Lives> partitions_;
};

/// What a cluster's records say of one server or broker at one moment.
struct InstanceStatus {
  bool is_routable = false;  ///< It has a config, is enabled, and is not shutting down.
  bool is_live = false;
  bool is_older = false;  ///< It runs a release of Pinot before the one whose SQL brokers speak.
  std::vector<std::string> tags = {};

  bool operator==(const InstanceStatus&) const = default;
};

}  // namespace cuvee::sim::check
