#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/runtime/program.h"
#include "broker/runtime/runtime.h"
#include "broker/service/config.h"

namespace cuvee {

struct HttpRequest;
struct HttpResponse;

/// The federating broker. It is ready once it has read its own cluster, has waited at most five
/// seconds for its remotes, and, if it joins, has registered. To drain, it leaves the cluster and
/// fails /health, serves on for the config's shutdown delay, and then finishes its running queries.
///
/// It marks "query.begin" with "<requestId> <X-Request-Id header>", and "query.scatter",
/// "query.merge" and "query.end" with "<requestId>".
class Broker : public Program {
 public:
  using Handler = std::function<Task<HttpResponse>(HttpRequest)>;
  /// Lets a host stand between the port and the endpoints.
  using HandlerWrapper = std::function<Handler(Handler)>;
  /// For each segment, the sorted ids of the servers that may be asked for it.
  using Replicas = std::map<std::string, std::vector<std::string>>;
  using Segments = std::set<std::string, std::less<>>;

  /// The instance id, such as Broker_east-broker1_8099. Like address(), it is final once the broker
  /// is ready.
  [[nodiscard]] virtual const std::string& id() const = 0;
  [[nodiscard]] virtual const Address& address() const = 0;
  [[nodiscard]] virtual std::size_t running_queries() const = 0;
  /// Set if the broker will never be ready, because its config or the cluster's asks for what
  /// cannot be done.
  [[nodiscard]] virtual const std::optional<Error>& failure() const = 0;
  /// The replicas to which a query on a physical table would now be routed. The table is named with
  /// its type, in the local cluster or a remote. Gives nothing if that cluster is unavailable or
  /// lacks the table. Unless `only` is empty, other segments are left out.
  [[nodiscard]] virtual std::optional<Replicas> replicas(std::string_view cluster,
                                                         std::string_view table,
                                                         const Segments& only) = 0;
  /// The cluster that has an instance on that host, with that query or admin port; or empty.
  [[nodiscard]] virtual std::string cluster_at(const Address& address) const = 0;
};

[[nodiscard]] std::unique_ptr<Broker> make_broker(Runtime& runtime, BrokerConfig config,
                                                  Broker::HandlerWrapper wrap = {});

}  // namespace cuvee
