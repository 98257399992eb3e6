#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "broker/runtime/signal.h"
#include "sim/kernel/trace.h"

namespace cuvee::sim {

/// A query in flight, as the brokers' events describe it.
struct TrackedQuery {
  std::string tag;     ///< The query's X-Request-Id.
  std::string broker;  ///< Empty until a broker has begun the query.
  std::string request_id;
  bool is_scattered = false;
  bool is_answered_by_fault = false;
};

/// Follows the queries that steps have sent, through the events of the trace.
class QueryTracker {
 public:
  /// Begins to track a query. The result is kept up to date until the tag is closed.
  [[nodiscard]] std::shared_ptr<TrackedQuery> open(const std::string& tag);
  void close(const std::string& tag) { open_.erase(tag); }
  void on_event(const TraceEvent& event);

  /// Notified when a query is scattered, and by the runner when a step ends.
  Signal changed;

 private:
  std::map<std::string, std::shared_ptr<TrackedQuery>> open_;
  /// The queries that are begun and not yet scattered, by broker and query id.
  std::map<std::pair<std::string, std::int64_t>, std::shared_ptr<TrackedQuery>> begun_;
};

}  // namespace cuvee::sim
