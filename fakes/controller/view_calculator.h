#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "broker/helix/resource_state.h"
#include "broker/zookeeper/zookeeper_mirror.h"

namespace cuvee::fakes {

/// What has changed in ZooKeeper since the views were last calculated. It owns its data, so that it
/// can be worked on off the loop.
struct ViewChanges {
  /// Znodes by resource. An entry is empty if its znode is gone.
  using Znodes = NameMap<std::optional<ZkNode>>;

  Znodes ideal_states;
  std::set<std::string> departed;  ///< Instances whose session has ended.
  NameMap<Znodes> current_states;  ///< The states in each instance's present session.
  std::set<std::string> forced;  ///< Resources whose views are calculated even if nothing changed.

  [[nodiscard]] bool empty() const {
    return ideal_states.empty() && departed.empty() && current_states.empty() && forced.empty();
  }
};

/// The encoded records that one resource should have.
struct ViewPlan {
  struct Advance {
    std::string ideal_state;
    std::int32_t replaced_version = 0;
    bool is_last = false;
  };

  std::optional<std::string> view;  ///< Empty if the resource is gone.
  /// A rebalance's next step, which may be written only after the view.
  std::optional<Advance> advance;
};

/// Calculates external views from the ideal states and the live instances' current states. It keeps
/// them decoded, so that a change costs only as much as the resources that it touches.
class ViewCalculator {
 public:
  using Instances = std::set<std::string, std::less<>>;

  /// Applies the changes, and returns a plan for each resource that they may touch. A resource
  /// whose ideal state is broken has no plan.
  [[nodiscard]] NameMap<ViewPlan> apply(const ViewChanges& changes, const Instances& live);
  /// Estimates the work of apply(), in the rows that Runtime::offload takes.
  [[nodiscard]] std::size_t effort_of(const ViewChanges& changes) const;

 private:
  struct Resource {
    bool exists = false;
    std::optional<ResourceState> empty_view;   ///< Empty if the ideal state is missing or broken.
    std::optional<ResourceState> rebalancing;  ///< The ideal state, while replicas are to leave.
    std::int32_t version = 0;
    NameMap<NameMap<ReplicaState>> held;  ///< The current states, by instance.

    /// Returns whether the new ideal state can change the plan.
    bool set_ideal_state(const std::optional<ZkNode>& node);
    [[nodiscard]] ViewPlan plan(const Instances& live) const;
    [[nodiscard]] std::size_t replica_count() const;
  };

  /// The resources that the changes touch, whatever their new ideal states hold.
  [[nodiscard]] std::set<std::string> surely_touched(const ViewChanges& changes) const;

  NameMap<Resource> resources_;
};

}  // namespace cuvee::fakes
