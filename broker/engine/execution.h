#pragma once

#include <array>
#include <deque>
#include <memory>
#include <set>
#include <span>
#include <vector>

#include "broker/engine/resolve.h"
#include "broker/engine/stages.h"
#include "broker/scatter/gather_result.h"
#include "broker/scatter/scatter.h"
#include "broker/wire/claims.h"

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
  /// One for each leaf, without the query's id. It is empty unless the runtime takes claims.
  std::vector<LeafClaim> claims;
};

/// Prepares the leaves of `round`. With no round, it prepares every leaf.
[[nodiscard]] QueryResult<Round> prepare_round(const StageInput& input,
                                               const ResolvedQuery& resolved,
                                               std::span<const Leaf> leaves,
                                               std::optional<int> round);

/// The fifth stage of a query. It asks servers for the plan's leaves, round by round, and runs the
/// plan over their replies. It puts rows and counters in the response, and adds to `losses` all
/// that the rows lack. Everything that it is given must outlive it.
class PlanExecution {
 public:
  PlanExecution(const StageInput& input, const ResolvedQuery& resolved, const Plan& plan,
                ScatterSettings settings, BrokerResponse& response, std::vector<Loss>& losses);

  /// Call one of these two, once. explain() asks no server.
  Task<QueryStatus> run();
  [[nodiscard]] QueryStatus explain();

 private:
  Task<QueryStatus> run_round(int round);
  [[nodiscard]] QueryResult<std::vector<ServerRequest>> divide(std::span<const Leaf> leaves,
                                                               std::optional<int> round);
  [[nodiscard]] bool is_doomed() const;
  /// Runs `step(workspace, stop)`, off the loop unless it is small.
  template <class T, class Step>
  Task<QueryResult<T>> compute(std::size_t rows, Instant deadline, Step step);
  void report_usage();

  const StageInput& input_;
  const ResolvedQuery& resolved_;
  const Plan& plan_;
  BrokerResponse& response_;
  std::vector<Loss>& losses_;
  Runtime& runtime_;
  const std::int64_t query_id_;
  const Instant deadline_;
  std::deque<Round> rounds_;  ///< The scatter's requests and results point into them.
  Scatter scatter_;
  GatherResult gathered_;
  decltype(Round::loading_segments) loading_segments_;
  /// Null while a step has it, and so for good if that step was abandoned.
  std::shared_ptr<Workspace> work_;
  std::size_t rows_gathered_ = 0;
  bool has_asked_ = false;
};

}  // namespace cuvee
