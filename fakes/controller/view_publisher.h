#pragma once

#include <memory>
#include <string>
#include <vector>

#include "broker/zookeeper/zookeeper_mirror.h"
#include "fakes/controller/transaction.h"
#include "fakes/controller/view_calculator.h"

namespace cuvee::fakes {

/// Does the work that Helix does in a real controller. It makes the cluster's znodes, writes each
/// external view a moment after the live instances' current states change, and advances rebalances.
/// As in Helix, a view that is edited by hand stays so until its resource next changes.
class ViewPublisher {
 public:
  explicit ViewPublisher(ControllerContext& context);

  /// Runs until it is cancelled.
  Task<> run();
  /// Whether the views have been right at least once.
  [[nodiscard]] bool has_caught_up() const { return caught_up_; }

 private:
  Task<bool> settle();
  void absorb(const std::string& path);
  void absorb_live_instance(const std::string& id, const ZkNode* node);
  Task<bool> load();
  Task<bool> pause_before_writing();
  Task<bool> calculate();
  [[nodiscard]] bool is_stored(const std::string& resource, const ViewPlan& plan) const;
  Task<bool> write_views();
  Task<bool> advance_rebalances();
  Task<std::vector<ZkReply>> write_each(std::vector<ZkRequest> writes);

  ControllerContext& context_;
  ZkMirror mirror_;
  Random delays_;
  StringMap folders_;  ///< The path of each live instance's current states.
  ViewChanges changes_;
  std::shared_ptr<ViewCalculator> calculator_ = std::make_shared<ViewCalculator>();
  NameMap<ViewPlan> due_;  ///< The plans that call for a write.
  StringMap stored_;       ///< The views in ZooKeeper, if `loaded_` is the present session.
  std::int64_t loaded_ = 0;
  bool grace_given_ = false;
  bool caught_up_ = false;
};

}  // namespace cuvee::fakes
