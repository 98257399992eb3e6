#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "sim/check/checker.h"
#include "sim/federation/client.h"
#include "sim/scenario/problem.h"

namespace cuvee::sim {

/// Collects the data of a run's HTML report: each query with its requests to servers, each fault
/// with its times, and the trace's events. It only listens, so the run is the same without it. It
/// keeps no header, body or config, since they may hold credentials.
class Recorder {
 public:
  /// Create it before the federation starts. The checker may be null. The federation and the
  /// checker must outlive the recorder.
  Recorder(Federation& federation, const Checker* checker);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  // In these calls, `tag` is the query's X-Request-Id.
  void on_query(const std::string& tag, const QueryStep& query, const Place& place);
  void on_answer(const std::string& tag, const HttpResult& reply);
  void on_judged(const std::string& tag, const HttpResult& reply, const Expectation& expected,
                 const Problems& problems);
  void on_steps_ended();

  /// Gives the `nodes`, `faults`, `queries` and `events` that sim/report/page/run.js reads, with
  /// times in milliseconds.
  [[nodiscard]] Json finish() &&;

 private:
  /// A broker's node, and its id for a query.
  using Key = std::pair<std::string, std::int64_t>;

  void on_event(const TraceEvent& event);
  void on_note(std::string_view node, const RequestNote& note);
  void follow_faults();
  [[nodiscard]] std::string server_node(const std::string& cluster, const std::string& id) const;
  [[nodiscard]] double now() const;

  Federation& federation_;
  const Checker* checker_;
  std::map<std::string, Json> queries_;  ///< By tag.
  std::map<Key, Json*> begun_;
  /// Each request's query and its index in that query, by the id under which its server knows it.
  std::map<std::string, std::pair<Json*, std::size_t>> requests_;
  std::map<std::uint64_t, Json> faults_;  ///< By id.
  /// The id and node of each fault now in force.
  std::set<std::pair<std::uint64_t, std::string>> affected_;
  Instant fault_marked_;
  Json steps_end_;
  Trace::Subscription subscription_;
};

[[nodiscard]] double milliseconds_at(Instant time);
[[nodiscard]] Json to_json(const Problems& problems);

}  // namespace cuvee::sim
