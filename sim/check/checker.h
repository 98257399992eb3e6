#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "broker/runtime/event.h"
#include "sim/check/record/facts.h"

namespace cuvee::sim {

/// Watches one run and judges it. It only listens, so it cannot change the run. Tell it each thing
/// at the moment when it happens.
class Checker {
 public:
  Checker(Topology topology, std::function<Instant()> tell_time);
  ~Checker();

  /// A write that a cluster's ZooKeeper has committed, or a znode that it starts with. This is how
  /// the checker knows of tables, logical tables, lineage and what is online, whoever changed them.
  /// `path` lacks the cluster: "IDEALSTATES/t_OFFLINE". Null `data` is a deletion.
  void on_znode(std::string_view cluster, std::string_view path, const std::string* data);
  /// That znode is about to be written by hand, so its table may be flagged for good.
  void on_planted(std::string_view cluster, std::string_view path);
  /// Before any server can serve it.
  void on_segment(SegmentCopy copy);
  /// All the faults that are now in force; call it whenever they change.
  void on_faults(std::vector<Hindrance> in_force);
  /// Every mark of the trace.
  void on_mark(std::string_view node, const Event& event);

  /// Bytes that a broker has written to a server's query port, cut anywhere.
  void on_request_bytes(std::uint64_t connection, const std::string& broker,
                        const std::string& server, std::string_view bytes);
  /// Bytes that have reached the broker on such a connection.
  void on_reply_bytes(std::uint64_t connection, std::string_view bytes);
  /// Bytes from that cluster's ZooKeeper have reached the broker.
  void on_heard(std::string_view broker, std::string_view cluster);

  /// Before the query is sent. `tag` is its X-Request-Id header: unique, and new for each repeat.
  void on_query(const std::string& tag, Question question);
  /// Judges the answer. Not called if none came.
  void on_answer(const std::string& tag, int http_status, std::string_view body);

  /// Before any other request is sent. Gives a number for on_call_answered().
  [[nodiscard]] std::size_t on_call(const Call& call);
  /// Not called if no reply came.
  void on_call_answered(std::size_t number, int http_status, std::string_view body);

  /// What to write so that no query-rate quota is left.
  [[nodiscard]] std::vector<ZnodeWrite> quota_lifts() const;
  /// At the end of a run: heal everything, wait recovery_time, lift the quotas, and call this. Then
  /// put each question to its broker, with on_query and on_answer; they may run at once.
  [[nodiscard]] std::vector<RecoveryQuestion> begin_recovery();
  /// Once those are answered and no client waits: what still runs. Counts of zero are welcome.
  void on_idle(const std::vector<Leftover>& running);
  /// How much longer a server that takes no cancels may work on a query that has ended.
  [[nodiscard]] Duration abandoned_time() const;
  /// Once every node is stopped: the tasks, timers, watches and connections that remain.
  void on_stopped(const std::vector<Leftover>& remaining);

  /// As things stood when a broker began that query. Nothing if none did.
  [[nodiscard]] std::vector<WantedTable> wanted_by(const std::string& tag) const;
  /// In the order found.
  [[nodiscard]] const std::vector<Violation>& violations() const;
  [[nodiscard]] CheckCounts counts() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cuvee::sim
