#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "broker/engine/engine.h"
#include "broker/engine/scatter.h"

namespace cuvee {

/// One query on its way. The engine and `running` must outlive it.
class QueryRun {
 public:
  QueryRun(Engine& engine, RunningQuery& running, QueryRequest request, FederationView federation);

  /// Call it once. It fills in the response's rows, errors and statistics.
  Task<Result<BrokerResponse, Rejection>> answer();

 private:
  Task<QueryStatus> execute();
  QueryStatus read_statement();
  /// Nothing if a table's columns are not known, for which it has been flagged.
  QueryResult<std::optional<Plan>> make_plan();
  /// A multi-stage query's reference to a table.
  QueryResult<TableFacts> find_table(const ast::Source& source);
  /// Routes the table once, however often the query names it. Gives its key in `routes_`.
  QueryResult<std::string> route(const std::string& table);
  /// Those of one round, or else of all.
  QueryResult<std::vector<Share>> share_out(std::span<const Leaf> leaves, std::optional<int> round,
                                            Scatter& scatter);
  QueryStatus add_sources(std::size_t leaf, const Leaf& request, const QueryRoute& route);
  [[nodiscard]] ScatterSettings scatter_settings() const;
  Task<QueryStatus> ask_servers(const Plan& plan, Harvest& harvest,
                                const ScatterSettings& settings);
  /// Runs `step(workspace, stop)` off the loop.
  template <class T, class Step>
  Task<QueryResult<T>> compute(Instant deadline, Step step);
  void report_usage(const Plan& plan);
  QueryError reject(int http_status, std::string message);
  [[nodiscard]] const std::string* option(std::string_view name) const;
  [[nodiscard]] bool is_set(std::string_view name) const;

  Engine& engine_;
  Runtime& runtime_;
  RunningQuery& running_;
  const std::int64_t id_;
  const Instant began_;
  const QueryRequest request_;
  const FederationView federation_;
  Statement statement_;
  std::optional<std::int64_t> timeout_ms_;
  bool is_multi_stage_ = false;
  std::map<std::string, QueryRoute> routes_;
  std::deque<std::vector<Source>> sources_;  ///< For each round.
  /// Null while a step has it, and so for good if that step was abandoned.
  std::shared_ptr<Workspace> work_;
  std::size_t rows_gathered_ = 0;
  std::vector<QueryError> missing_clusters_;
  std::optional<Rejection> rejection_;
  BrokerResponse response_;
};

}  // namespace cuvee
