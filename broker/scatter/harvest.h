#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/leaf/leaf.h"
#include "broker/routing/table_routes.h"
#include "broker/wire/broker_response.h"

namespace cuvee {

/// What one leaf of a plan asks of one physical table.
struct Source {
  std::size_t leaf = 0;
  TableRoutesPtr routes;
  std::shared_ptr<const LeafRequest> request;
  /// A server is asked to fail the request rather than send a larger reply.
  std::optional<std::int64_t> reply_bytes_max = {};
};

/// Who was asked. Both point into the query's sources.
struct Origin {
  const Source* source = nullptr;
  const ServerEndpoint* server = nullptr;
};

struct Reply {
  Origin origin;
  LeafRows rows;
  Metadata metadata;
};

/// A request that gave nothing.
struct Lapse {
  enum class Kind { unreachable, cut, silent, undecodable, declined };

  Origin origin;
  Kind kind = Kind::silent;
  std::string detail = {};              ///< Of unreachable, cut and undecodable.
  std::vector<QueryError> errors = {};  ///< Of declined: the server's own.

  /// Whether another replica could do better.
  [[nodiscard]] bool is_retryable() const;
  /// Whether it shows that the server's other requests are likely to fail too.
  [[nodiscard]] bool is_ill_health() const;
};

/// No segment is in two replies. Each that is in none was asked of a server in `lapses`.
struct Harvest {
  std::vector<Reply> replies;
  std::vector<Lapse> lapses;

  void add(Harvest more);
  /// Adds the replies' counters, and the lapses in Pinot's words.
  void report(BrokerResponse& response) const;
};

}  // namespace cuvee
