#include "fakes/controller/view_calculator.h"

#include <utility>

#include "broker/base/containers.h"
#include "broker/helix/record_work.h"
#include "fakes/controller/assignment.h"

namespace cuvee::fakes {

NameMap<ViewPlan> ViewCalculator::apply(const ViewChanges& changes, const Instances& live) {
  std::set<std::string> touched = surely_touched(changes);
  for (const auto& [name, node] : changes.ideal_states) {
    if (resources_[name].set_ideal_state(node)) {
      touched.insert(name);
    }
  }
  for (const std::string& instance : changes.departed) {
    for (auto& [name, resource] : resources_) {
      resource.held.erase(instance);
    }
  }
  for (const auto& [instance, znodes] : changes.current_states) {
    for (const auto& [name, node] : znodes) {
      auto& held = resources_[name].held;
      held.erase(instance);
      if (Result<CurrentState> state = node ? decode_as<CurrentState>(node->data) : Error{}) {
        held.emplace(instance, std::move(state->partitions));
      }
    }
  }

  NameMap<ViewPlan> plans;
  for (const std::string& name : touched) {
    const Resource& resource = resources_[name];
    if (resource.empty_view) {
      plans.emplace(name, resource.plan(live));
    } else if (!resource.exists) {
      plans.try_emplace(name);
      if (resource.held.empty()) {
        resources_.erase(name);
      }
    }
  }
  return plans;
}

std::size_t ViewCalculator::effort_of(const ViewChanges& changes) const {
  std::size_t effort = 0;
  const auto count = [&effort](const ViewChanges::Znodes& znodes) {
    for (const auto& [name, node] : znodes) {
      effort += node ? effort_to_decode(node->data) : 0;
    }
  };
  count(changes.ideal_states);
  for (const auto& [instance, znodes] : changes.current_states) {
    count(znodes);
  }
  for (const std::string& name : surely_touched(changes)) {
    const auto resource = resources_.find(name);
    effort += resource != resources_.end() ? resource->second.replica_count() : 0;
  }
  return effort;
}

std::set<std::string> ViewCalculator::surely_touched(const ViewChanges& changes) const {
  std::set<std::string> touched = changes.forced;
  for (const std::string& instance : changes.departed) {
    for (const auto& [name, resource] : resources_) {
      if (resource.rebalancing || resource.held.contains(instance)) {
        touched.insert(name);
      }
    }
  }
  for (const auto& [instance, znodes] : changes.current_states) {
    for (const auto& [name, node] : znodes) {
      touched.insert(name);
    }
  }
  return touched;
}

bool ViewCalculator::Resource::set_ideal_state(const std::optional<ZkNode>& node) {
  const std::optional<ResourceState> before = std::exchange(empty_view, std::nullopt);
  exists = node.has_value();
  rebalancing.reset();
  if (Result<ResourceState> ideal = node ? decode_as<ResourceState>(node->data) : Error{}) {
    version = node->stat.version;
    empty_view = empty_view_of(*ideal);
    if (is_rebalancing(*ideal)) {
      rebalancing = *std::move(ideal);
    }
  }
  return !exists || rebalancing || empty_view != before;
}

ViewPlan ViewCalculator::Resource::plan(const Instances& live) const {
  ResourceState view = *empty_view;
  for (const auto& [instance, partitions] : held) {
    for (const auto& [partition, state] : partitions) {
      view.partitions[partition].emplace(instance, state);
    }
  }
  ViewPlan plan{.view = encode_record(view.to_record())};
  if (std::optional<ResourceState> ideal = rebalancing;
      ideal && advance_rebalance(*ideal, view, live)) {
    plan.advance = {encode_record(ideal->to_record()), version, !is_rebalancing(*ideal)};
  }
  return plan;
}

std::size_t ViewCalculator::Resource::replica_count() const {
  return total_of(held, [](const auto& instance) { return instance.second.size(); });
}

}  // namespace cuvee::fakes
