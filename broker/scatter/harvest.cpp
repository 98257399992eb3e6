#include "broker/scatter/harvest.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

namespace cuvee {
namespace {

/// Pinot counts and names a server once for each table type.
struct CountedServer {
  explicit CountedServer(const Origin& origin)
      : server(origin.server),
        routes(origin.source->routes.get()),
        is_realtime(table_type_of(origin.source->routes->table->name) == TableType::realtime) {}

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

std::vector<QueryError> describe_lapse(const Lapse& lapse) {
  const std::string name = CountedServer(lapse.origin).short_name();
  switch (lapse.kind) {
    case Lapse::Kind::unreachable: {
      const std::string address = to_string(lapse.origin.server->address);
      const bool names_it = lapse.detail.find(address) != std::string::npos;
      return {{ErrorCode::request_send, names_it ? lapse.detail : lapse.detail + ": " + address}};
    }
    case Lapse::Kind::cut:
      return {{ErrorCode::request_send, fmt::format("Channel for server: {} is inactive", name)}};
    case Lapse::Kind::undecodable:
      return {named_error(
          ErrorCode::merge_response,
          fmt::format("responses for table: {} from servers: [{}] got dropped, because they cannot "
                      "be read: {}",
                      lapse.origin.source->routes->table->name, name, lapse.detail))};
    case Lapse::Kind::silent:
    case Lapse::Kind::declined:
      break;
  }
  return lapse.errors;
}

bool has_code(const Lapse& lapse, ErrorCode code) {
  return std::ranges::find(lapse.errors, code, &QueryError::code) != lapse.errors.end();
}

}  // namespace

bool Lapse::is_retryable() const {
  return kind != Kind::declined || is_ill_health() ||
         has_code(*this, ErrorCode::server_table_missing) ||
         has_code(*this, ErrorCode::server_segment_missing);
}

bool Lapse::is_ill_health() const {
  return kind == Kind::unreachable || kind == Kind::cut ||
         has_code(*this, ErrorCode::server_shutting_down) ||
         has_code(*this, ErrorCode::server_out_of_capacity);
}

void Harvest::add(Harvest more) {
  std::ranges::move(more.replies, std::back_inserter(replies));
  std::ranges::move(more.lapses, std::back_inserter(lapses));
}

void Harvest::report(BrokerResponse& response) const {
  std::set<CountedServer> queried;
  for (const Reply& reply : replies) {
    const CountedServer server(reply.origin);
    queried.insert(server);
    response.statistics.add(reply.metadata, server.is_realtime);
    if (const auto trace = reply.metadata.texts.find(MetadataKey::trace_info);
        trace != reply.metadata.texts.end()) {
      response.trace_info[server.short_name()] = trace->second;
    }
  }

  std::set<CountedServer> mute;
  for (const Lapse& lapse : lapses) {
    queried.emplace(lapse.origin);
    if (lapse.kind != Lapse::Kind::declined && lapse.kind != Lapse::Kind::undecodable) {
      mute.emplace(lapse.origin);
    }
    for (QueryError& error : describe_lapse(lapse)) {
      if (std::ranges::find(response.errors, error) == response.errors.end()) {
        response.errors.push_back(std::move(error));
      }
    }
  }
  if (!mute.empty()) {
    std::multiset<std::string> names;
    for (const CountedServer& server : mute) {
      names.insert(server.short_name());
    }
    response.errors.push_back(
        {ErrorCode::server_not_responding,
         fmt::format("{} servers [{}] not responded", names.size(), fmt::join(names, ", "))});
  }
  response.statistics.servers_queried = std::ssize(queried);
  response.statistics.servers_responded = std::ssize(queried) - std::ssize(mute);
}

}  // namespace cuvee
