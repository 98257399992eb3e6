#pragma once

#include <set>
#include <string>

#include "broker/protocol/resource_state.h"
#include "broker/runtime/zookeeper_mirror.h"
#include "fakes/controller/transaction.h"

namespace cuvee::fakes {

/// Helix's part of a controller. It makes the cluster's znodes, writes each external view from the
/// current states of the live instances, a moment after they change, and moves rebalances on.
/// As in Helix, a view that is edited by hand stays so until its resource next changes.
class ViewKeeper {
 public:
  explicit ViewKeeper(ControllerContext& context);

  /// Until it is cancelled.
  Task<> run();
  /// Whether the views have been right at least once.
  [[nodiscard]] bool has_caught_up() const { return caught_up_; }

 private:
  struct Ideal {
    ResourceState state;
    std::int32_t version = 0;
  };
  struct Holder {
    std::string folder;  ///< Of its live session's current states.
    NameMap<CurrentState> states;
  };

  Task<bool> settle();
  void absorb(const std::string& path);
  void absorb_live_instance(const std::string& id, const ZkNode* node);
  Task<bool> load();
  Task<bool> pause_before_writing();
  [[nodiscard]] std::optional<ResourceState> view_of(const std::string& resource) const;
  [[nodiscard]] bool is_stored(const std::string& resource,
                               const std::optional<ResourceState>& view) const;
  Task<bool> publish(std::string resource);
  Task<bool> advance(std::string table);
  Task<ZkCode> call(ZkRequest request);

  ControllerContext& context_;
  ZkMirror mirror_;
  Random delays_;
  NameMap<Ideal> ideals_;
  NameMap<Holder> holders_;  ///< The live instances.
  /// The views in ZooKeeper, if `loaded_` is the present session. One that is broken is empty.
  NameMap<ResourceState> stored_;
  std::int64_t loaded_ = 0;
  std::set<std::string> stale_;  ///< Resources whose views may need writing.
  bool grace_given_ = false;
  bool caught_up_ = false;
};

}  // namespace cuvee::fakes
