#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/runtime/event.h"
#include "broker/wire/broker_response.h"
#include "sim/check/record/disturbances.h"
#include "sim/check/record/intent.h"
#include "sim/check/record/wire_log.h"

namespace cuvee::sim::check {

/// The `cancellation` invariant: what should stop does, and nothing else.
class CancelWatch {
 public:
  struct Fault {
    std::string tag;
    std::string summary;
  };

  /// Both must outlive it.
  CancelWatch(const Topology& topology, const Disturbances& disturbances)
      : topology_(topology), disturbances_(disturbances) {}

  void on_begin(const std::string& tag, const std::string& broker, const std::string& id,
                const Intent& intent, Instant now);
  void on_end(const std::string& tag, const std::deque<Exchange>& exchanges, Instant now);
  [[nodiscard]] std::optional<std::string> on_answer(const std::string& tag,
                                                     const BrokerResponse& response) const;
  /// Call it after the queries that the mark ends have been ended.
  [[nodiscard]] std::optional<Fault> on_mark(std::string_view node, const Event& event,
                                             Instant now);
  void on_znode(std::string_view path, Instant now);

  /// Gives a number for on_reply().
  std::size_t on_call(const Call& call, Instant now);
  [[nodiscard]] std::optional<Fault> on_reply(std::size_t number, int status, std::string_view body,
                                              Instant now);

 private:
  struct Run {
    std::string broker;
    std::string id;
    std::optional<std::string> client_id;
    std::string database;
    Instant began;
    Instant ended = never;
  };

  struct Cancel {
    std::string node;
    std::string id;
    bool is_client_id = false;
    std::string database;
    Instant sent;
    Instant spent = never;  ///< From then on, no part of it can still be on its way.

    [[nodiscard]] bool is_to_server() const { return node.find("/server") != std::string::npos; }
    [[nodiscard]] bool names(const Run& run) const {
      return is_client_id ? run.client_id == id : run.id == id;
    }
  };

  /// A request that a server has yet to answer, although its query has ended.
  struct Orphan {
    std::string tag;
    std::string broker;
    Instant deadline;
  };

  using RequestKey = std::pair<std::string, std::string>;  ///< The server, and the request's id.

  [[nodiscard]] std::optional<Fault> judge_request(const RequestKey& key, Instant now);
  [[nodiscard]] bool must_reach(const Cancel& cancel, const Run& run) const;

  const Topology& topology_;
  const Disturbances& disturbances_;
  std::map<std::string, Run> runs_;                    ///< By tag.
  std::map<std::string, std::set<std::string>> tags_;  ///< By request id, and by client id.
  std::vector<std::optional<Cancel>> calls_;
  /// Under "", those to servers, which may stop any query.
  std::map<std::string, std::vector<std::size_t>> calls_by_id_;
  std::map<RequestKey, Instant> arrivals_;
  std::map<RequestKey, Orphan> orphans_;
  Instant brokers_changed_ = always;
};

}  // namespace cuvee::sim::check
