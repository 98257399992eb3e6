#pragma once

#include <string>

#include "broker/engine/engine.h"
#include "broker/http/http.h"
#include "broker/service/access.h"

namespace cuvee {

/// Pinot's routing-debug endpoints, for one request. They show local physical tables.
class RoutingDebugger {
 public:
  RoutingDebugger(const EngineSettings& settings, FederationView federation,
                  const HttpRequest& request, const Principal& caller);

  /// Lists the segments by server, under each table's name with its type.
  [[nodiscard]] HttpResponse routing_table(const std::string& table) const;
  /// Lists the segments by server that the query would be routed to.
  [[nodiscard]] HttpResponse routing_table_for_query(const std::string& sql) const;
  [[nodiscard]] HttpResponse time_boundary(const std::string& table) const;

 private:
  using Halves = Result<std::vector<TableRoutesPtr>, HttpResponse>;

  [[nodiscard]] Halves find(const std::string& table) const;

  const EngineSettings& settings_;
  FederationView federation_;
  std::string database_;
  const Principal& caller_;
};

}  // namespace cuvee
