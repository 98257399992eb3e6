#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "broker/leaf/versioned_query.h"
#include "broker/routing/assign.h"
#include "broker/routing/habits.h"
#include "broker/scatter/gather_result.h"
#include "broker/scatter/server_pool.h"

namespace cuvee {

struct ScatterSettings {
  std::int64_t query_id = 0;
  std::string correlation_id;
  bool trace = false;
  std::uint64_t turn = 0;  ///< See ReplicaChoice.
  /// How many further replicas a segment may be asked of.
  std::size_t retries = 0;
  Instant deadline;
  std::shared_ptr<CancelReceipts> receipts = {};
  Habits habits = {};
};

/// What one server is asked for in one request.
struct ServerRequest {
  const MemberRequest* source = nullptr;
  Assignment assignment;
  std::vector<std::size_t> asked_before = {};

  [[nodiscard]] RequestTarget target() const {
    return {source, &source->routes->servers[assignment.server]};
  }
};

/// One query's requests to servers.
///
/// A request is answered either by its own server or by the requests into which it is split for
/// other replicas, and never by both. So the requests form a tree, and no segment can count twice.
class Scatter {
 public:
  Scatter(ServerPool& pool, ScatterSettings settings);

  /// Makes the first requests, which name each routed segment once. `sources` must outlive them.
  [[nodiscard]] std::vector<ServerRequest> divide(std::span<const MemberRequest> sources);
  /// Ends by the deadline, but for a moment to decode what has come. When it is cancelled, the
  /// requests that it leaves unanswered are failures with 503. If some server is too old for its
  /// request, nobody is asked, and the one failure says why.
  Task<GatherResult> gather(std::vector<ServerRequest> requests);

  /// Once the replies from now on pass this size, gather() gives up on the rest, and what it has
  /// gathered is of no use.
  void make_room(std::size_t bytes);
  [[nodiscard]] std::size_t bytes_gathered() const { return bytes_gathered_; }

 private:
  using Attempt = Result<ServerReply, RequestFailure>;
  /// A query in an older server's terms. It is null if the server takes the query as it is.
  using Adaptation = QueryResult<std::shared_ptr<const VersionedQuery>>;

  struct Reassignment {
    std::vector<ServerRequest> requests;
    bool covers_all = false;
  };

  Task<GatherResult> read_request(ServerRequest request);
  /// A lack of room ends the wait for every other server. So does a refused connection, in Pinot.
  Task<GatherResult> read_or_abandon(ServerRequest request, Scope& readers, bool& is_abandoned);
  Task<Attempt> attempt(const ServerRequest& request);
  [[nodiscard]] InstanceRequest make_request(const ServerRequest& request, const PinotQuery& query);
  [[nodiscard]] Reassignment reassign(const ServerRequest& request);
  [[nodiscard]] ReplicaChoice replica_choice(const MemberRequest& source);
  [[nodiscard]] Adaptation adapt(const RequestTarget& target);
  /// Updates a server's health after a request, made at `asked`, has failed.
  void update_health(const RequestFailure& failure, Instant asked);
  void probe(const RequestTarget& target);

  Runtime& runtime_;
  ServerPool& pool_;
  ScatterSettings settings_;
  std::map<std::pair<const MemberRequest*, PinotVersion>, Adaptation> adaptations_;
  std::size_t room_ = SIZE_MAX;
  std::size_t bytes_gathered_ = 0;
};

}  // namespace cuvee
