#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "broker/helix/pinot_version.h"
#include "broker/runtime/port.h"
#include "broker/wire/data_table.h"
#include "fakes/server/segment_manager.h"

namespace cuvee::fakes {

/// A server's port for queries. It reads request frames, runs each request as a task of its own,
/// and replies on the connection that the request came by. Closing a connection cancels nothing.
///
/// Scenarios count requests and wait for them, and should not have to predict a broker's health
/// probes. So a probe makes no event, and is not hit by a fault that lasts for a number of
/// requests.
class QueryPort {
 public:
  struct RunningRequest {
    std::string id;           ///< <brokerId>_<requestId>
    std::string type_suffix;  ///< _O or _R
    bool is_probe = false;
    TaskId task = {};
  };

  /// `segment_manager` must outlive the port.
  QueryPort(Runtime& runtime, std::string server_id, PinotVersion version, RequestOptions defaults,
            const SegmentManager& segment_manager, std::shared_ptr<ServerKnobs> knobs);

  Status listen(const Address& address) { return port_.listen(address); }
  /// The running requests, in the order of their arrival.
  [[nodiscard]] const std::map<std::uint64_t, RunningRequest>& running() const { return running_; }
  /// Stops the requests that have `id`, with or without its suffix, and returns whether there were
  /// any. They answer 503.
  bool cancel(std::string_view id);
  /// Answers new requests with 210, and waits for the running ones. At the deadline, they get 210
  /// too.
  Task<> drain(Instant deadline);

 private:
  /// A request that is being served.
  struct Call {
    InstanceRequest request;
    QueryShape shape;
    std::weak_ptr<PortConnection> connection;
    std::uint64_t number = 0;
    Instant arrival;
    Metadata metadata;  ///< The metadata that every reply to this request carries.
  };

  Task<> read_requests(PortConnectionPtr connection);
  void admit(std::string_view frame, const PortConnectionPtr& connection);
  Task<> serve(Call call);
  Task<QueryResult<std::string>> answer(Call& call);
  /// Finds the request's segments, and adds an error 235 to `warnings` for those that the server
  /// lacks.
  QueryResult<QueryExecution> gather_segments(const Call& call, const RequestOptions& options,
                                              std::vector<QueryError>& warnings) const;
  [[nodiscard]] QueryError error_on_server(ErrorCode code, std::string_view what) const;
  [[nodiscard]] QueryError interruption() const;

  Runtime& runtime_;
  std::string server_id_;
  PinotVersion version_;
  RequestOptions defaults_;
  const SegmentManager& segment_manager_;
  std::shared_ptr<ServerKnobs> knobs_;
  std::map<std::uint64_t, RunningRequest> running_;
  /// Each running id, with its key in `running_`.
  std::set<std::pair<std::string, std::uint64_t>> numbers_;
  std::uint64_t arrivals_ = 0;
  bool is_draining_ = false;
  bool is_past_drain_deadline_ = false;
  Signal request_ended_;
  Port port_;
  Scope requests_;
};

}  // namespace cuvee::fakes
