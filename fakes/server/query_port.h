#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/protocol/data_table.h"
#include "broker/protocol/pinot_version.h"
#include "broker/runtime/port.h"
#include "fakes/server/holdings.h"

namespace cuvee::fakes {

/// Where a server takes requests: it reads their frames, runs each by itself, and replies on the
/// connection that it came by. Closing a connection cancels nothing.
///
/// Scenarios count requests and wait for them, and must not have to foresee a broker's probes. So a
/// probe is no event, and it does not meet a fault that lasts for a number of requests.
class QueryPort {
 public:
  struct RunningRequest {
    std::string id;           ///< <brokerId>_<requestId>
    std::string type_suffix;  ///< _O or _R
    bool is_probe = false;
    TaskId task = {};
  };

  /// The holdings must outlive it.
  QueryPort(Runtime& runtime, std::string server_id, PinotVersion version, RequestOptions defaults,
            const Holdings& holdings, std::shared_ptr<ServerKnobs> knobs);

  Status listen(const Address& address) { return port_.listen(address); }
  /// By the order of their arrival.
  [[nodiscard]] const std::map<std::uint64_t, RunningRequest>& running() const { return running_; }
  /// Stops the requests with that id, with or without its suffix, and says whether there were any.
  /// They answer 503.
  bool cancel(std::string_view id);
  /// Answers new requests with 210, and after the deadline those that still run too.
  Task<> drain(Instant deadline);

 private:
  /// A request on its way.
  struct Call {
    InstanceRequest request;
    QueryShape shape;
    std::weak_ptr<Guest> guest;
    std::uint64_t number = 0;
    Instant arrival;
    Metadata metadata;  ///< What every reply to it carries.
  };

  Task<> read_requests(GuestPtr guest);
  void admit(std::string_view frame, const GuestPtr& guest);
  Task<> serve(Call call);
  Task<QueryResult<std::string>> answer(Call& call);
  /// Puts an error 235 among `warnings` for the segments that it lacks.
  QueryResult<Execution> gather_segments(const Call& call, const RequestOptions& options,
                                         std::vector<QueryError>& warnings) const;
  [[nodiscard]] QueryError error_on_server(ErrorCode code, std::string_view what) const;
  [[nodiscard]] QueryError interruption() const;

  Runtime& runtime_;
  std::string server_id_;
  PinotVersion version_;
  RequestOptions defaults_;
  const Holdings& holdings_;
  std::shared_ptr<ServerKnobs> knobs_;
  std::map<std::uint64_t, RunningRequest> running_;
  std::set<std::pair<std::string, std::uint64_t>> numbers_;  ///< Each id, with its key above.
  std::uint64_t arrivals_ = 0;
  bool is_draining_ = false;
  bool is_out_of_patience_ = false;
  Signal request_ended_;
  Port port_;
  Scope requests_;
};

}  // namespace cuvee::fakes
