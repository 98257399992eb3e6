#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "broker/http/http.h"
#include "broker/runtime/event.h"
#include "broker/wire/claims.h"
#include "sim/check/invariants/invariant.h"
#include "sim/check/record/cause.h"
#include "sim/check/record/facts.h"

namespace cuvee::sim {

/// Watches one simulated run, and judges it by the invariants of docs/invariants.md. The harness
/// tells it each event at the moment when it happens. It keeps what it hears in the types of
/// record/, and asks the files of invariants/ and search/ whether a rule is broken. It only
/// listens, so it cannot change the run, and it shares no logic with the broker.
class Checker {
 public:
  Checker(Topology topology, std::function<Instant()> tell_time);
  ~Checker();

  /// A write that a cluster's ZooKeeper has committed, or a znode that it starts with. This is how
  /// the checker knows of tables, logical tables, lineage and what is online, whoever changed them.
  /// `path` lacks the cluster: "IDEALSTATES/t_OFFLINE". Null `data` is a deletion.
  void on_znode(std::string_view cluster, std::string_view path, const std::string* data);
  /// Announces that a znode is about to be written by hand, so its table may be flagged for good.
  void on_planted(std::string_view cluster, std::string_view path);
  /// Records a segment's contents. Call it before any server can serve them.
  void on_segment(SegmentCopy copy);
  /// Sets the faults that are now in force. Call it whenever they change.
  void on_faults(std::vector<FaultEffect> in_force);
  /// Every mark of the trace.
  void on_mark(std::string_view node, const Event& event);
  /// Every claim of a broker or a server.
  void on_claim(std::string_view node, const Claim& claim);

  /// Bytes that a broker has written to a server's query port, cut anywhere.
  void on_request_bytes(std::uint64_t connection, const std::string& broker,
                        const std::string& server, std::string_view bytes);
  /// Bytes that have reached the broker from a server's query port.
  void on_reply_bytes(std::uint64_t connection, std::string_view bytes);
  /// Bytes that a broker has written to another node's HTTP port.
  void on_call_bytes(const std::string& broker, const std::string& callee, std::string_view bytes);
  /// Bytes from that cluster's ZooKeeper have reached the broker.
  void on_heard(std::string_view broker, std::string_view cluster);

  /// Call it before the query is sent. `tag` is the query's X-Request-Id header, which must be
  /// unique, and new for each repeat.
  void on_query(const std::string& tag, ClientQuery question);
  /// Judges the answer. Not called if none came. Given its `headers`, it checks those too, and what
  /// the answer says about itself.
  void on_answer(const std::string& tag, int http_status, std::string_view body,
                 const HttpFields* headers = nullptr);

  /// Call it before sending a request that is not a query. Gives a number for on_call_answered().
  [[nodiscard]] std::size_t on_call(const ClientCall& call);
  /// Judges the reply to a call. Not called if none came.
  void on_call_answered(std::size_t number, int http_status, std::string_view body);

  /// What to write so that no query-rate quota is left.
  [[nodiscard]] std::vector<ZnodeWrite> quota_lifts() const;
  /// At the end of a run: heal everything, wait recovery_time, lift the quotas, and call this. Then
  /// put each question to its broker, with on_query and on_answer; they may run at once.
  [[nodiscard]] std::vector<RecoveryQuery> begin_recovery();
  /// Reports what still runs once the recovery queries are answered and no client waits. Counts of
  /// zero are ignored.
  void on_idle(const std::vector<Leftover>& running);
  /// How much longer a server that takes no cancels may work on a query that has ended.
  [[nodiscard]] Duration abandoned_time() const;
  /// Reports the tasks, timers, watches and connections that remain once every node has stopped.
  void on_stopped(const std::vector<Leftover>& remaining);

  /// The segments that the query asked for when a broker began it. Empty if no broker did.
  [[nodiscard]] std::vector<WantedTable> wanted_by(const std::string& tag) const;
  /// What is behind each error of the query's answer. Empty until the answer has been judged.
  [[nodiscard]] const std::vector<Cause>& causes_of(const std::string& tag) const;
  /// The violations so far, in the order in which they were found.
  [[nodiscard]] const std::vector<Violation>& violations() const;
  [[nodiscard]] CheckCounts counts() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace cuvee::sim
