#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "broker/protocol/resource_state.h"
#include "broker/runtime/zookeeper_mirror.h"

namespace cuvee::fakes {

/// What has changed in ZooKeeper. It owns its data, so that it can be worked on off the loop.
struct ViewNews {
  /// By resource. Nothing if the znode is gone.
  using Znodes = NameMap<std::optional<ZkNode>>;

  Znodes ideal_states;
  std::set<std::string> departed;  ///< Instances whose session has ended.
  NameMap<Znodes> current_states;  ///< By instance, of its present session.
  std::set<std::string> doubted;   ///< Resources whose views are wanted in any case.

  [[nodiscard]] bool empty() const {
    return ideal_states.empty() && departed.empty() && current_states.empty() && doubted.empty();
  }
};

/// What one resource's records should be, encoded.
struct ViewPlan {
  struct Advance {
    std::string ideal_state;
    std::int32_t replaced_version = 0;
    bool is_last = false;
  };

  std::optional<std::string> view;  ///< Nothing if the resource is gone.
  /// A rebalance's next step, which may be written only after the view.
  std::optional<Advance> advance;
};

/// Works out external views from ideal states and the live instances' current states.
class ViewMaker {
 public:
  using Instances = std::set<std::string, std::less<>>;

  /// For each resource that the news may touch. One whose ideal state is broken has no plan.
  [[nodiscard]] NameMap<ViewPlan> apply(const ViewNews& news, const Instances& live);
  /// About how many rows' worth of work apply() would be.
  [[nodiscard]] std::size_t effort_of(const ViewNews& news) const;

 private:
  struct Resource {
    bool exists = false;
    std::optional<ResourceState> empty_view;   ///< Nothing if the ideal state is missing or broken.
    std::optional<ResourceState> rebalancing;  ///< The ideal state, while replicas are to leave.
    std::int32_t version = 0;
    NameMap<NameMap<ReplicaState>> held;  ///< By instance.

    /// Says whether that can change the plan.
    bool set_ideal_state(const std::optional<ZkNode>& node);
    [[nodiscard]] ViewPlan plan(const Instances& live) const;
    [[nodiscard]] std::size_t replica_count() const;
  };

  /// Those that the news touches, whatever their new ideal states hold.
  [[nodiscard]] std::set<std::string> surely_touched(const ViewNews& news) const;

  NameMap<Resource> resources_;
};

}  // namespace cuvee::fakes
