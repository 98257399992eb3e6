#pragma once

#include <cstdint>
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
  QueryResult<QueryRoute> route(const std::string& table);
  QueryStatus add_sources(std::size_t leaf, const Leaf& request, const QueryRoute& route);
  [[nodiscard]] ScatterSettings scatter_settings(const QueryRoute& route) const;
  Task<QueryStatus> merge(Plan plan, Harvest harvest, Instant deadline);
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
  std::vector<Source> sources_;
  std::vector<QueryError> missing_clusters_;
  std::optional<Rejection> rejection_;
  BrokerResponse response_;
};

}  // namespace cuvee
