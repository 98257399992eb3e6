#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/http/http.h"
#include "broker/runtime/runtime.h"

// A request to cancel a query, which a controller or a broker forwards to the brokers.

namespace cuvee {

/// The prefix by which a live instance's process field shows that it is cuvee. Pinot writes a
/// process id there.
inline constexpr std::string_view own_process_prefix = "cuvee@";

/// How long a call that lists or cancels queries may wait for others: its parameter timeoutMs, less
/// the time that it needs to reply.
[[nodiscard]] Result<Duration> call_timeout_of(const HttpRequest& request);
/// The headers that are kept when a call that lists or cancels queries is forwarded.
[[nodiscard]] HttpFields forwarded_headers(const HttpRequest& request);

struct CancelCall {
  /// The brokers to which the receiver forwards a cancel by a client's id.
  enum class Reach {
    none,
    remotes,  ///< The brokers of the receiver's remote clusters.
    cluster,  ///< The brokers of the remote clusters, and the others of the receiver's cluster.
  };

  std::string id;
  bool is_client_id = false;
  bool is_verbose = false;
  bool stops_at_one = false;
  /// Whether a controller or a broker sent the call, and so wants the outcome as data.
  bool is_forwarded = false;
  Reach reach = Reach::cluster;
  Instant deadline;
  HttpFields headers;

  /// Reads the call from a request whose route has `{id}`.
  [[nodiscard]] static Result<CancelCall> read(const HttpRequest& request, bool is_client_id,
                                               Instant now);
};

struct CancelOutcome {
  std::int64_t queries = 0;
  std::map<std::string, int> servers;  ///< The HTTP status of each server, by admin address.
  std::set<std::string> brokers;       ///< The brokers that answered.
  /// The reason for each broker or server that did not confirm.
  std::map<std::string, std::string> unconfirmed;

  void add(CancelOutcome other);
  /// Answers in Pinot's words, and names every node that did not confirm. `where` ends the text of
  /// an HTTP 404.
  [[nodiscard]] HttpResponse to_response(const CancelCall& call, std::string_view where) const;
};

struct BrokerContact {
  std::string id;
  Address address;
  CancelCall::Reach reach = CancelCall::Reach::none;
  /// A broker that is not known to be live may be down, or be Pinot's, so only its silence is
  /// reported.
  bool is_known_live = true;
  /// Whether the caller's credentials are forwarded. Anyone who can write to that cluster's
  /// ZooKeeper chooses the broker's address, and would receive them.
  bool gets_credentials = true;
};

/// Forwards the call to all brokers at once or, with `stops_at_one`, to each in turn until one
/// finds a query. It ends by the call's deadline.
Task<CancelOutcome> forward_cancel(Runtime& runtime, CancelCall call,
                                   std::vector<BrokerContact> brokers);

}  // namespace cuvee
