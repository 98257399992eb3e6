#pragma once

#include "broker/base/policy.h"

namespace cuvee {

/// The ways in which Pinot's broker meets failures otherwise than this one. All are off, except
/// under `broker: pinot` in a scenario. docs/rehearsing.md describes them for users.
struct Habits {
  /// It takes the remotes that are up at its start, and never notices that a cluster is lost.
  bool fixes_clusters_at_start = false;
  /// It reads every cluster's copy of a member, even where multiCluster is false.
  bool ignores_multi_cluster_flag = false;
  bool hides_missing_members = false;
  /// A multi-stage query on a logical table does not report lost segments or disabled members.
  bool hides_multi_stage_losses = false;
  bool omits_510_without_servers = false;
  bool omits_group_limit_error = false;
  bool ignores_misspelt_options = false;
  bool ignores_single_stage_database_option = false;
  /// It has neither cluster() nor the system tables.
  bool lacks_cluster_functions = false;
  /// It asks no second replica, and keeps no record of a server's failures.
  bool never_retries = false;
  /// One refused connection ends the wait for every other server.
  bool abandons_servers_on_refusal = false;
};

[[nodiscard]] constexpr Habits habits_of(Policy policy) {
  return policy == Policy::pinot
             ? Habits{true, true, true, true, true, true, true, true, true, true, true}
             : Habits{};
}

}  // namespace cuvee
