#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/runtime/event.h"
#include "sim/check/record/call_record.h"
#include "sim/check/record/fault_history.h"
#include "sim/check/record/query_record.h"

namespace cuvee::sim::check {

/// Checks the `cancellation` invariant: a cancel stops the queries that it names and no others, and
/// servers stop the requests of a query that has ended. It follows the cancels that clients send,
/// and the requests that servers still owe.
class CancellationCheck {
 public:
  struct Breach {
    std::string tag;
    std::string summary;
  };

  /// The arguments must outlive this object.
  CancellationCheck(const Topology& topology, const FaultHistory& faults,
                    const NameMap<QueryRecord>& queries)
      : topology_(topology), faults_(faults), queries_(queries) {}

  void on_begin(const std::string& tag);
  void on_end(const std::string& tag);
  [[nodiscard]] std::optional<std::string> on_answer(const std::string& tag,
                                                     const BrokerResponse& response) const;
  /// The part of `access` that concerns cancels: one whose sender may see the query must have named
  /// it, if it was stopped.
  [[nodiscard]] std::optional<std::string> check_canceller(const std::string& tag,
                                                           const BrokerResponse& response) const;
  [[nodiscard]] bool may_have_stopped(const QueryRecord& query) const {
    return !causes_of(query).empty();
  }
  /// Call it after the queries that the mark ends have been ended.
  [[nodiscard]] std::optional<Breach> on_mark(std::string_view node, const Event& event,
                                              Instant now);
  void on_znode(std::string_view path, Instant now);

  /// Records a client's call, which may be a cancel. Gives a number for on_reply().
  std::size_t on_call(const CallRecord& record);
  [[nodiscard]] std::optional<Breach> on_reply(std::size_t number, int status,
                                               std::string_view body, Instant now);

 private:
  struct Cancel : CallRecord {
    std::string id;
    bool is_client_id = false;
    Instant spent = never;  ///< From then on, no part of it can still be on its way.

    [[nodiscard]] bool is_to_server() const {
      return call.node.find("/server") != std::string::npos;
    }
    [[nodiscard]] bool names(const QueryRecord& query) const {
      return is_client_id ? query.intent.client_id == id : query.id == id;
    }
  };

  /// A request that a server has yet to answer, although its query has ended.
  struct Orphan {
    std::string tag;
    std::string broker;
    Instant deadline;
  };

  using RequestKey = std::pair<std::string, std::string>;  ///< The server, and the request's id.

  [[nodiscard]] std::optional<Breach> judge_request(const RequestKey& key, Instant now);
  /// The cancels that may have stopped the query.
  [[nodiscard]] std::vector<const Cancel*> causes_of(const QueryRecord& query) const;
  [[nodiscard]] static bool is_denied(const Cancel& cancel, const QueryRecord& query);
  [[nodiscard]] bool must_reach(const Cancel& cancel, const QueryRecord& query) const;

  const Topology& topology_;
  const FaultHistory& faults_;
  const NameMap<QueryRecord>& queries_;                ///< By tag.
  std::map<std::string, std::set<std::string>> tags_;  ///< By request id, and by client id.
  std::vector<std::optional<Cancel>> calls_;
  /// Indexes into `calls_`, by the id that each cancel names. Cancels that are sent to servers may
  /// stop any query, and are kept under "".
  std::map<std::string, std::vector<std::size_t>> calls_by_id_;
  std::map<RequestKey, Instant> arrivals_;
  std::map<RequestKey, Orphan> orphans_;
  Instant brokers_changed_ = always;
};

}  // namespace cuvee::sim::check
