#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "broker/base/policy.h"
#include "broker/leaf/versioned_query.h"
#include "broker/routing/assign.h"
#include "broker/scatter/harvest.h"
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
  Policy policy = Policy::cuvee;
};

/// What one server is asked for in one request.
struct Share {
  const Source* source = nullptr;
  Assignment assignment;
  std::vector<std::size_t> asked_before = {};

  [[nodiscard]] Origin origin() const {
    return {source, &source->routes->servers[assignment.server]};
  }
};

/// One query's requests to servers.
///
/// A share is answered either by its own server or by the shares into which it is split for other
/// replicas, and never by both. So the requests form a tree, and no segment can count twice.
class Scatter {
 public:
  Scatter(ServerPool& pool, ScatterSettings settings);

  /// The first requests: each routed segment once. The sources must outlive what is made of them.
  [[nodiscard]] std::vector<Share> divide(std::span<const Source> sources);
  /// Ends by the deadline, but for a moment to decode what has come. When it is cancelled, the
  /// requests that it leaves unanswered are lapses with 503. If the server of some share is too old
  /// for its request, nobody is asked, and the one lapse says why.
  Task<Harvest> gather(std::vector<Share> shares);

  /// Once the replies from now on pass this size, gather() gives up on the rest, and what it has
  /// gathered is of no use.
  void make_room(std::size_t bytes);
  [[nodiscard]] std::size_t bytes_gathered() const { return bytes_gathered_; }

 private:
  using Attempt = Result<Reply, Lapse>;
  /// Null for a server that takes the source's request as it is.
  using Adaptation = QueryResult<std::shared_ptr<const VersionedQuery>>;

  struct Reassignment {
    std::vector<Share> shares;
    bool covers_all = false;
  };

  Task<Harvest> read_share(Share share);
  /// A lack of room ends the wait for every other server. So does a refused connection, in Pinot.
  Task<Harvest> read_or_abandon(Share share, Scope& readers, bool& is_abandoned);
  Task<Attempt> attempt(const Share& share);
  [[nodiscard]] InstanceRequest make_request(const Share& share, const PinotQuery& query);
  [[nodiscard]] Reassignment reassign(const Share& share);
  [[nodiscard]] ReplicaChoice replica_choice(const Source& source);
  [[nodiscard]] Adaptation adapt(const Origin& origin);
  /// Tells the server's health of a request, made at `asked`, that has given nothing.
  void judge(const Lapse& lapse, Instant asked);
  void probe(const Origin& origin);

  Runtime& runtime_;
  ServerPool& pool_;
  ScatterSettings settings_;
  std::map<std::pair<const Source*, PinotVersion>, Adaptation> adaptations_;
  std::size_t room_ = SIZE_MAX;
  std::size_t bytes_gathered_ = 0;
};

}  // namespace cuvee
