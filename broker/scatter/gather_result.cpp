#include "broker/scatter/gather_result.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

namespace cuvee {
namespace {

/// Pinot counts and names a server once for each table type.
struct CountedServer {
  explicit CountedServer(const RequestTarget& target)
      : server(target.server),
        routes(target.source->routes.get()),
        is_realtime(table_type_of(target.source->routes->table->name) == TableType::realtime) {}

  /// Such as "server1_O": its label, the first part of a host's name, or a whole numeric address.
  [[nodiscard]] std::string short_name() const {
    std::string host = routes->instances.at(server->id)->host_name();
    std::ranges::replace(host, '/', '-');
    const bool is_numeric = host.find_first_not_of("0123456789.") == std::string::npos;
    return (is_numeric ? host : host.substr(0, host.find('.'))) + (is_realtime ? "_R" : "_O");
  }

  bool operator<(const CountedServer& other) const {
    return std::tie(*server, is_realtime) < std::tie(*other.server, other.is_realtime);
  }

  const ServerEndpoint* server;
  const TableRoutes* routes;
  bool is_realtime;
};

std::vector<QueryError> describe_failure(const RequestFailure& failure) {
  const std::string name = CountedServer(failure.target).short_name();
  switch (failure.kind) {
    case RequestFailure::Kind::unreachable: {
      const std::string address = to_string(failure.target.server->address);
      const bool names_it = failure.detail.find(address) != std::string::npos;
      return {
          {ErrorCode::request_send, names_it ? failure.detail : failure.detail + ": " + address}};
    }
    case RequestFailure::Kind::cut:
      return {{ErrorCode::request_send, fmt::format("Channel for server: {} is inactive", name)}};
    case RequestFailure::Kind::undecodable:
      return {named_error(
          ErrorCode::merge_response,
          fmt::format("responses for table: {} from servers: [{}] got dropped, because they cannot "
                      "be read: {}",
                      failure.target.source->routes->table->name, name, failure.detail))};
    case RequestFailure::Kind::silent:
    case RequestFailure::Kind::declined:
      break;
  }
  return failure.errors;
}

Loss::Kind loss_kind(const RequestFailure& failure) {
  using enum RequestFailure::Kind;
  if (failure.kind == declined || failure.kind == undecodable) {
    return Loss::Kind::server_error;
  }
  return failure.kind == silent ? Loss::Kind::server_silent : Loss::Kind::server_unreachable;
}

bool has_code(const RequestFailure& failure, ErrorCode code) {
  return std::ranges::find(failure.errors, code, &QueryError::code) != failure.errors.end();
}

}  // namespace

bool RequestFailure::is_retryable() const {
  return kind != Kind::declined || is_ill_health() ||
         has_code(*this, ErrorCode::server_table_missing) ||
         has_code(*this, ErrorCode::server_segment_missing);
}

bool RequestFailure::is_ill_health() const {
  return kind == Kind::unreachable || kind == Kind::cut ||
         has_code(*this, ErrorCode::server_shutting_down) ||
         has_code(*this, ErrorCode::server_out_of_capacity);
}

Loss RequestFailure::to_loss() const {
  return {.kind = loss_kind(*this),
          .cluster = target.source->request->cluster(),
          .table = target.source->routes->table->name,
          .server = target.server->id,
          .server_label = CountedServer(target).short_name(),
          .errors = describe_failure(*this)};
}

void GatherResult::add(GatherResult more) {
  std::ranges::move(more.replies, std::back_inserter(replies));
  std::ranges::move(more.failures, std::back_inserter(failures));
}

void GatherResult::add_statistics(BrokerResponse& response) const {
  std::set<CountedServer> queried;
  for (const ServerReply& reply : replies) {
    const CountedServer server(reply.target);
    queried.insert(server);
    response.statistics.add(reply.metadata, server.is_realtime);
    if (const auto trace = reply.metadata.texts.find(MetadataKey::trace_info);
        trace != reply.metadata.texts.end()) {
      response.trace_info[server.short_name()] = trace->second;
    }
  }

  std::set<CountedServer> mute;
  for (const RequestFailure& failure : failures) {
    queried.emplace(failure.target);
    if (loss_kind(failure) != Loss::Kind::server_error) {
      mute.emplace(failure.target);
    }
  }
  response.statistics.servers_queried = std::ssize(queried);
  response.statistics.servers_responded = std::ssize(queried) - std::ssize(mute);
}

}  // namespace cuvee
