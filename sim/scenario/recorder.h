#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "sim/check/checker.h"
#include "sim/federation/client.h"
#include "sim/scenario/problem.h"

namespace cuvee::sim {

/// Writes down a run for its report. It only listens, so the run is the same without it.
/// It keeps no header, body or config, which may hold credentials.
class Recorder {
 public:
  /// Before the federation starts. The checker may be null. Both must outlive this.
  Recorder(Federation& federation, const Checker* checker);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  // As for the checker, `tag` is the query's X-Request-Id.
  void on_query(const std::string& tag, const QueryStep& query, const Place& place);
  void on_answer(const std::string& tag, const Reply& reply);
  void on_judged(const std::string& tag, const Reply& reply, const Expectation& expected,
                 const Problems& problems);
  void on_steps_ended();

  /// `nodes`, `faults`, `queries` and `events`, with times in milliseconds. sim/report/page/run.js
  /// reads it.
  [[nodiscard]] Json finish() &&;

 private:
  /// A broker's node, and its id for a query or a request.
  using Key = std::pair<std::string, std::string>;

  void on_event(const TraceEvent& event);
  void on_note(const TraceEvent& note);
  void follow_faults();
  [[nodiscard]] std::string server_node(const std::string& cluster, const std::string& id) const;
  [[nodiscard]] double now() const;

  Federation& federation_;
  const Checker* checker_;
  std::map<std::string, Json> queries_;  ///< By tag.
  std::map<Key, Json*> begun_;
  /// By the id that its server knows: the query, and the request's place in it.
  std::map<std::string, std::pair<Json*, std::size_t>> requests_;
  std::map<std::uint64_t, Json> faults_;                       ///< By id.
  std::set<std::pair<std::uint64_t, std::string>> afflicted_;  ///< Faults and their nodes, now.
  Instant fault_marked_;
  Json steps_end_;
  /// The trace keeps its subscribers for longer than this lives.
  std::shared_ptr<Recorder*> self_;
};

[[nodiscard]] double milliseconds_at(Instant time);
[[nodiscard]] Json to_json(const Problems& problems);

}  // namespace cuvee::sim
