#include "sim/check/record/replica_history.h"

namespace cuvee::sim::check {

const ReplicaHistory::Lives& ReplicaHistory::of(std::string_view partition) const {
  static const Lives none;
  const auto found = partitions_.find(partition);
  return found == partitions_.end() ? none : found->second;
}

void ReplicaHistory::follow(Timeline<ReplicaState> ReplicaLife::* record,
                            const std::optional<ResourceState>& state, Instant now) {
  static const NameMap<Replicas> no_partitions;
  static const Replicas no_replicas;
  const auto update = [&](Lives& lives, const Replicas& replicas) {
    for (const auto& [instance, replica_state] : replicas) {
      lives.try_emplace(instance);
    }
    for (auto& [instance, life] : lives) {
      const auto found = replicas.find(instance);
      const ReplicaState value = found == replicas.end() ? ReplicaState::offline : found->second;
      if ((life.*record).latest() != value) {
        (life.*record).set(now, value);
      }
    }
  };
  // Both maps are in the order of the names, so one pass serves a table of any size.
  auto known = partitions_.begin();
  for (const auto& [partition, replicas] : state ? state->partitions : no_partitions) {
    for (; known != partitions_.end() && known->first < partition; ++known) {
      update(known->second, no_replicas);
    }
    known = partitions_.try_emplace(known, partition);
    update((known++)->second, replicas);
  }
  for (; known != partitions_.end(); ++known) {
    update(known->second, no_replicas);
  }
}

}  // namespace cuvee::sim::check
