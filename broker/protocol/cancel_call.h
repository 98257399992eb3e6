#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/protocol/http.h"
#include "broker/runtime/runtime.h"

// A cancel on its way from a client, through a controller or a broker, to the brokers.

namespace cuvee {

/// How the process in a live instance begins if it is ours. Pinot writes a process id there.
inline constexpr std::string_view own_process_prefix = "cuvee@";

/// The parameter timeoutMs of a call that lists or cancels, less the time to reply in.
[[nodiscard]] Result<Duration> patience_of(const HttpRequest& request);
/// The headers that go along when such a call is passed on.
[[nodiscard]] HttpFields headers_passed_on(const HttpRequest& request);

struct CancelCall {
  /// Whom the receiver passes a client's id on to.
  enum class Reach {
    none,
    remotes,  ///< The brokers of its remotes.
    cluster,  ///< Those, and the other brokers of its cluster.
  };

  std::string id;
  bool is_client_id = false;
  bool is_verbose = false;
  bool stops_at_one = false;
  /// A controller or a broker sent it, and wants the outcome as data.
  bool is_passed_on = false;
  Reach reach = Reach::cluster;
  Instant deadline;
  HttpFields headers;

  /// The route must have `{id}`.
  [[nodiscard]] static Result<CancelCall> read(const HttpRequest& request, bool is_client_id,
                                               Instant now);
};

struct CancelOutcome {
  std::int64_t queries = 0;
  std::map<std::string, int> servers;              ///< HTTP statuses, by admin address.
  std::set<std::string> brokers;                   ///< Those that answered.
  std::map<std::string, std::string> unconfirmed;  ///< Why, by broker or server.

  void add(CancelOutcome other);
  /// In Pinot's words, and naming all who did not confirm. `where` ends the text for HTTP 404.
  [[nodiscard]] HttpResponse to_response(const CancelCall& call, std::string_view where) const;
};

struct BrokerContact {
  std::string id;
  Address address;
  CancelCall::Reach reach = CancelCall::Reach::none;
  /// If not, it may be down or be Pinot's, so only its silence is reported.
  bool is_known_live = true;
  /// Whoever can write to its cluster's ZooKeeper chooses its address, and would get them.
  bool gets_credentials = true;
};

/// Sends the call to all at once; or, if it stops at one, in turn until one finds a query. Ends by
/// the call's deadline.
Task<CancelOutcome> pass_on(Runtime& runtime, CancelCall call, std::vector<BrokerContact> brokers);

}  // namespace cuvee
