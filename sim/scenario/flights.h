#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "broker/runtime/signal.h"
#include "sim/kernel/trace.h"

namespace cuvee::sim {

/// A query on its way, as the brokers' marks tell of it.
struct Flight {
  std::string tag;     ///< Its X-Request-Id.
  std::string broker;  ///< Empty until one has begun it.
  std::string request_id;
  bool is_scattered = false;
  bool is_answered_by_fault = false;
};

/// Follows the queries that steps have sent, through the events of the trace.
class Flights {
 public:
  /// It is kept up to date until the tag is closed.
  [[nodiscard]] std::shared_ptr<Flight> open(const std::string& tag);
  void close(const std::string& tag) { open_.erase(tag); }
  void on_event(const TraceEvent& event);

  /// Notified when a query is scattered, and by the runner when a step ends.
  Signal changed;

 private:
  std::map<std::string, std::shared_ptr<Flight>> open_;
  /// Until they are scattered, by broker and request id.
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Flight>> begun_;
};

}  // namespace cuvee::sim
