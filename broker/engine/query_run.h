#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/engine/engine.h"
#include "broker/engine/sharded_table.h"
#include "broker/scatter/scatter.h"

namespace cuvee {

/// One query on its way. The engine and `running` must outlive it.
class QueryRun {
 public:
  QueryRun(Engine& engine, RunningQuery& running, QueryRequest request, FederationView federation);

  /// Call it once. It fills in the response's rows, errors and statistics.
  Task<Result<BrokerResponse, Rejection>> answer();

 private:
  /// A leaf that the broker answers itself, for a system table.
  struct OwnRead {
    std::size_t leaf_index = 0;
    Leaf leaf;
    RowMaker rows;
  };

  Task<QueryStatus> execute();
  /// Those of one round, or else of all.
  QueryResult<std::vector<Share>> share_out(std::span<const Leaf> leaves, std::optional<int> round,
                                            Scatter& scatter);
  [[nodiscard]] QueryResult<std::optional<LeafRequest>> ask_member(
      const Leaf& leaf, const Member& member, const TableSnapshot& table) const;
  QueryStatus add_sources(std::size_t leaf, const Leaf& request, const QueryRoute& route);
  /// Bounds the replies to the requests of a single-stage query, which has one route and one round.
  void limit_replies(std::size_t request_count);
  [[nodiscard]] ScatterSettings scatter_settings() const;
  Task<QueryStatus> ask_servers(const Plan& plan, Harvest& harvest,
                                const ScatterSettings& settings);
  /// Runs `step(workspace, stop)` off the loop.
  template <class T, class Step>
  Task<QueryResult<T>> compute(std::size_t rows, Instant deadline, Step step);
  void report_usage(const Plan& plan);

  // These are in query_run_planning.cpp.

  QueryStatus read_statement();
  /// Nothing if a table's columns are not known, for which it has been flagged.
  QueryResult<std::optional<Plan>> make_plan();
  /// A multi-stage query's reference to a table.
  QueryResult<TableFacts> find_table(const ast::Source& source);
  /// Routes the table once, however often the query names it. Gives its key in `routes_`.
  QueryResult<std::string> route(const std::string& table);
  [[nodiscard]] TableReference reference_to(const std::string& table) const;
  /// `name` is as a cluster spells what the query has `written`.
  QueryStatus check_access(const std::string& name, const std::string& written);
  void note_queried(const std::string& name);
  QueryError reject(int http_status, std::string message);
  [[nodiscard]] TableSettings table_settings(const QueryRoute& route) const;
  /// Makes the changes that a single-stage query's table and the broker's config ask for.
  QueryStatus rewrite_for(const QueryRoute& route);

  // These are in query_run_shards.cpp.
  /// As route(), for a call of cluster() and a system table too.
  QueryResult<std::string> route_source(const ast::Source& source);
  /// Both fill in the table's parts, and give their sum.
  QueryResult<QueryRoute> route_call(const ast::Source& source, ShardedTable& table);
  QueryResult<QueryRoute> read_system_table(const ast::Source& source, ShardedTable& table);
  [[nodiscard]] bool is_in_system(const std::string& table) const;
  QueryStatus add_shards(std::size_t leaf, const Leaf& request, const ShardedTable& table);
  /// Moves the 510s to `missing_clusters_`, and gives the rest.
  std::vector<QueryError> set_aside_missing(std::vector<QueryError> errors);
  /// Whether what has failed so far leaves the query without rows.
  [[nodiscard]] bool voids_answer(const Plan& plan, const Harvest& harvest) const;

  Engine& engine_;
  Runtime& runtime_;
  RunningQuery& running_;
  const std::int64_t id_;
  const Instant began_;
  const QueryRequest request_;
  const FederationView federation_;
  Statement statement_;
  QuerySettings settings_;
  std::map<std::string, QueryRoute> routes_;
  std::map<std::string, ShardedTable> sharded_;  ///< Of those, the ones that are read in parts.
  std::vector<OwnRead> own_reads_;               ///< Of the round at hand.
  bool lacks_shard_ = false;                     ///< One that may not be skipped.
  std::deque<std::vector<Source>> sources_;      ///< For each round.
  /// Null while a step has it, and so for good if that step was abandoned.
  std::shared_ptr<Workspace> work_;
  std::size_t rows_gathered_ = 0;
  std::vector<QueryError> missing_clusters_;
  /// The new segments that the query would have read: the cluster, table and name of each.
  std::set<std::array<std::string, 3>> loading_segments_;
  std::optional<Rejection> rejection_;
  BrokerResponse response_;
};

}  // namespace cuvee
