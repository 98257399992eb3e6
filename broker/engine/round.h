#pragma once

#include <array>
#include <set>
#include <span>
#include <vector>

#include "broker/engine/resolve.h"
#include "broker/scatter/gather_result.h"

namespace cuvee {

/// What some leaves of a plan ask of their tables' members, once segments are pruned.
struct Round {
  /// A leaf that the broker answers itself, for a system table.
  struct OwnRead {
    std::size_t leaf_index = 0;
    Leaf leaf;
    RowMaker rows;
  };

  std::vector<MemberRequest> requests;
  std::vector<OwnRead> own_reads;
  /// Only those that could hold rows which the leaves ask for.
  std::vector<Loss> losses;
  std::int64_t segments_pruned = 0;
  /// The new segments that would have been read: the cluster, table and name of each.
  std::set<std::array<std::string, 3>> loading_segments;
};

/// Prepares the leaves of `round`. With no round, it prepares every leaf.
[[nodiscard]] QueryResult<Round> prepare_round(const StageInput& input,
                                               const ResolvedQuery& resolved,
                                               std::span<const Leaf> leaves,
                                               std::optional<int> round);

}  // namespace cuvee
