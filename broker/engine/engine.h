#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "broker/engine/quotas.h"
#include "broker/engine/running_query.h"
#include "broker/engine/table_settings.h"
#include "broker/plan/plan.h"
#include "broker/routing/query_route.h"
#include "broker/routing/shard_lists.h"
#include "broker/scatter/server_pool.h"
#include "broker/wire/broker_response.h"

namespace cuvee {

struct EngineSettings {
  LinkSettings link;
  PlanSettings plan;
  QueryDefaults defaults = {};
  BrokerAssignment assignment;
  NameCase name_case = NameCase::ignored;
  Duration timeout = 10s;
  std::size_t retries = 0;
  std::size_t running_queries_max = 0;
  bool takes_cancels = false;
  bool cancels_one_duplicate = false;
  bool multi_stage = true;
  ShardLists shards = {};
};

struct QueryRequest {
  std::string sql;
  /// The options of the request. An option that the SQL sets wins over its namesake here.
  QueryOptions options = {};
  std::string database = {};  ///< The header; empty if there is none.
  std::string tag = {};       ///< The X-Request-Id header.
  bool trace = false;
  /// Whether the caller may read a table, named with its database. Unset allows all.
  std::function<bool(const std::string&)> may_read = {};
};

/// Takes queries from SQL to response. There is one for each broker, and it holds what queries
/// share: the links to servers, the quotas, and the list of running queries by which a cancel finds
/// its target. broker/engine/query.h has the stages that each query goes through.
class Engine {
 public:
  Engine(Runtime& runtime, EngineSettings settings);

  /// Ends within the query's timeout and a tenth of a second. If the caller is cancelled, so is the
  /// query, on its servers too.
  Task<Result<BrokerResponse, Rejection>> run(QueryRequest request, FederationView federation);

  /// The queries that a cancel can still reach.
  [[nodiscard]] const RunningQueries& running() const { return running_; }
  /// The running queries that have this request id or client id, oldest first.
  [[nodiscard]] std::vector<RunningQuery*> find_running(const std::string& id,
                                                        bool is_client_id) const;
  /// Lets find_running() find the query by its client id, once that is known.
  void note_client_id(const RunningQuery& query);
  /// The query ends with 503 and no rows, on a later turn of the loop, without waiting for its
  /// servers.
  void cancel(RunningQuery& query);
  /// Makes a response that holds only the ids of the query and of this broker.
  [[nodiscard]] BrokerResponse begin_response(std::int64_t id) const;
  [[nodiscard]] Quotas& quotas() { return quotas_; }

  [[nodiscard]] std::size_t running_queries() const { return running_queries_; }
  /// Notified as each query ends.
  [[nodiscard]] Signal& ended() { return ended_; }
  [[nodiscard]] const EngineSettings& settings() const { return settings_; }
  /// Queries that are routed from now on go by this assignment.
  void assign(BrokerAssignment assignment) { settings_.assignment = std::move(assignment); }
  [[nodiscard]] ServerPool& servers() { return servers_; }

 private:
  using Outcome = Result<BrokerResponse, Rejection>;

  Task<Outcome> run_cancellably(std::int64_t id, QueryRequest request, FederationView federation);
  Task<> work_on(RunningQuery& query, Task<Outcome> answer, Outcome& outcome);

  Runtime& runtime_;
  EngineSettings settings_;
  std::int64_t last_query_id_;
  std::size_t running_queries_ = 0;
  RunningQueries running_;
  std::set<std::pair<std::string, std::int64_t>> client_ids_;
  Quotas quotas_;
  Signal ended_;
  ServerPool servers_;
};

}  // namespace cuvee
