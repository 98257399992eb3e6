#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/leaf/leaf.h"
#include "broker/routing/loss.h"
#include "broker/routing/table_routes.h"
#include "broker/wire/broker_response.h"

namespace cuvee {

/// What one leaf of a plan asks of one physical table.
struct MemberRequest {
  std::size_t leaf = 0;
  TableRoutesPtr routes;
  std::shared_ptr<const LeafRequest> request;
  /// A server is asked to fail the request rather than send a larger reply.
  std::optional<std::int64_t> reply_bytes_max = {};
};

/// Which server was asked, and for what. The query's MemberRequests own both.
struct RequestTarget {
  const MemberRequest* source = nullptr;
  const ServerEndpoint* server = nullptr;
};

struct ServerReply {
  RequestTarget target;
  LeafRows rows;
  Metadata metadata;
};

/// A request that gave nothing.
struct RequestFailure {
  enum class Kind { unreachable, cut, silent, undecodable, declined };

  RequestTarget target;
  Kind kind = Kind::silent;
  std::string detail = {};              ///< Why it was unreachable, cut or undecodable.
  std::vector<QueryError> errors = {};  ///< What a server that declined has said.

  /// Whether another replica could do better.
  [[nodiscard]] bool is_retryable() const;
  /// Whether it shows that the server's other requests are likely to fail too.
  [[nodiscard]] bool is_ill_health() const;
  /// What the answer lacks if no replica makes up for it, with the errors in Pinot's words.
  [[nodiscard]] Loss to_loss() const;
};

/// What came of some requests. No segment is in two replies, and each segment that is in none was
/// asked of a server in `failures`.
struct GatherResult {
  std::vector<ServerReply> replies;
  std::vector<RequestFailure> failures;

  void add(GatherResult more);
  /// Adds the replies' counters and traces, and counts the servers that were asked.
  void add_statistics(BrokerResponse& response) const;
};

}  // namespace cuvee
