#include "sim/check/causes/replica_outlook.h"

#include <algorithm>
#include <ranges>

namespace cuvee::sim::check {
namespace {

/// A server that has been silent this long is avoided until it answers.
constexpr Duration telling_silence = 500ms;
/// A reply is judged once it has been decoded, which is a little after it has arrived.
constexpr Duration decoding_time = 5ms;
constexpr std::size_t earlier_queries_searched_max = 64;
/// A cluster may be sent this many second requests at once, and the budget refills in that time.
constexpr std::size_t retry_burst = 200;
constexpr Duration retry_refill_time = 4s;

bool has_error(const Exchange& exchange, std::initializer_list<ErrorCode> codes) {
  return std::ranges::find_first_of(exchange.errors, codes, {}, &QueryError::code) !=
         exchange.errors.end();
}

/// Whether the broker still waited for that request at that time. It withdraws a request once
/// another has answered for its segments.
bool was_awaited(const Arrival& arrival, const Exchange& exchange, Instant time) {
  return arrival.ended >= time &&
         std::ranges::none_of(*arrival.exchanges, [&](const Exchange& other) {
           return &other != &exchange && other.table == exchange.table && other.answered <= time &&
                  std::ranges::find_first_of(other.segments, exchange.segments) !=
                      other.segments.end();
         });
}

}  // namespace

bool calls_for_retry(const Exchange& failure) {
  return failure.errors.empty() ||
         has_error(failure, {ErrorCode::server_shutting_down, ErrorCode::server_out_of_capacity,
                             ErrorCode::server_table_missing, ErrorCode::server_segment_missing});
}

std::optional<Promise> ReplicaOutlook::promise(const SegmentPlace& place, Instant start,
                                               std::span<const Exchange* const> asked) const {
  if (std::ranges::any_of(asked, [&](const Exchange* exchange) {
        return is_failure(run_, *exchange) && !calls_for_retry(*exchange);
      })) {
    return std::nullopt;
  }
  const bool is_copy = run_.query.intent.counts_replicas;
  std::string healthy;
  std::string stand_in;
  std::size_t failing = 0;
  Instant due = start;
  Duration trips = run_.trip_time();
  for (const auto& [id, replica] : place.history.replicas().of(place.segment)) {
    const std::string server = run_.topology.server_node(place.cluster, id);
    if (!run_.may_route(place.cluster, id, replica)) {
      continue;
    }
    const ServerCondition& condition = run_.condition(server);
    if (condition.is_well()) {
      healthy = server;
      stand_in = !is_copy && can_stand_in(place, id) ? server : stand_in;
    } else if (!better_replica(place, server, asked.empty() ? run_.query.ended : asked[0]->sent)) {
      ++failing;
      // Another replica is asked as soon as a request fails, or after half of the time left.
      due += condition.may_stall() ? (run_.deadline().until - due) / 2 : 0s;
      trips += condition.may_stall() ? 0s : run_.trip_time();
    }
  }
  const bool is_certain =
      failing == 0
          ? !healthy.empty()
          : !stand_in.empty() && failing <= run_.facts.limits.retries && has_retry_budget();
  if (!is_certain || due + trips >= run_.deadline().from) {
    return std::nullopt;
  }
  return Promise{due + trips, stand_in.empty() ? healthy : stand_in};
}

std::optional<std::string> ReplicaOutlook::better_replica(const SegmentPlace& place,
                                                          const std::string& server,
                                                          Instant time) const {
  if (run_.query.intent.counts_replicas || !is_known_to_fail(server, place.table, time)) {
    return std::nullopt;
  }
  for (const auto& [id, replica] : place.history.replicas().of(place.segment)) {
    std::string other = run_.topology.server_node(place.cluster, id);
    if (other != server && can_stand_in(place, id) && is_above_doubt(other)) {
      return other;
    }
  }
  return std::nullopt;
}

bool ReplicaOutlook::can_stand_in(const SegmentPlace& place, const std::string& id) const {
  const ReplicaHistory& replicas = place.history.replicas();
  if (!run_.must_route(place.cluster, id, replicas.of(place.segment).at(id)) ||
      run_.may_be_older(run_.topology.server_node(place.cluster, id))) {
    return false;
  }
  const TableConfig* config = place.history.config();
  if (config != nullptr && !config->keeps_partitions_whole) {
    return true;
  }
  // A partition is read on one server. One that has the whole table has every partition.
  const auto [entry, is_new] = has_whole_table_.try_emplace({&place.history, id});
  if (is_new) {
    entry->second = std::ranges::all_of(replicas.partitions(), [&](const auto& partition) {
      const ReplicaHistory::Lives& lives = partition.second;
      return (lives.contains(id) && run_.must_route(place.cluster, id, lives.at(id))) ||
             std::ranges::none_of(lives, [&](const auto& life) {
               return run_.may_route(place.cluster, life.first, life.second);
             });
    });
  }
  return entry->second;
}

bool ReplicaOutlook::is_known_to_fail(const std::string& server, const std::string& table,
                                      Instant time) const {
  const QueryRecord& query = run_.query;
  for (const Arrival& arrival : run_.broker.arrivals | std::views::reverse |
                                    std::views::take(earlier_queries_searched_max)) {
    if (arrival.began < query.broker_started) {
      break;
    }
    for (const Exchange& exchange : *arrival.exchanges) {
      if (exchange.server != server) {
        continue;
      }
      // Any later reply, a probe's too, may have won the server back.
      const auto replies_since = [&](Instant since) {
        return wire_.count_replies(query.broker, server, since, time);
      };
      if (has_error(exchange,
                    {ErrorCode::server_shutting_down, ErrorCode::server_out_of_capacity})) {
        if (exchange.answered + decoding_time < query.began &&
            replies_since(exchange.answered - decoding_time) == 1 &&
            was_awaited(arrival, exchange, exchange.answered + 1ns)) {
          return true;
        }
      } else if (const Instant half_time = exchange.sent + exchange.timeout / 2;
                 exchange.table == table && exchange.timeout / 2 > telling_silence + 1ms &&
                 half_time < query.began && replies_since(exchange.sent) == 0 &&
                 was_awaited(arrival, exchange, half_time + 1ns)) {
        return true;
      }
    }
  }
  return false;
}

bool ReplicaOutlook::is_above_doubt(const std::string& server) const {
  const QueryRecord& query = run_.query;
  const auto touches_it = [&](const Trouble& trouble) {
    return trouble.is_in(server) || trouble.is_between(query.broker, server) ||
           (trouble.is({Symptom::pause}) && trouble.is_in(query.broker));
  };
  // On a slow link or behind a queue, a healthy server can be silent for long enough to be avoided.
  return run_.trip_time() * 2 < telling_silence && run_.condition(server).is_well() &&
         run_.facts.limits.server_requests >= BrokerLimits().server_requests &&
         run_.troubles.find({query.broker_started, query.ended}, touches_it) == nullptr;
}

bool ReplicaOutlook::has_retry_budget() const {
  if (has_retry_budget_) {
    return *has_retry_budget_;
  }
  const QueryRecord& query = run_.query;
  std::size_t requests = 0;
  for (const Arrival& arrival :
       run_.broker.arrivals | std::views::reverse | std::views::take(retry_burst * 8)) {
    if (arrival.began <= query.ended && arrival.ended >= query.began - retry_refill_time) {
      // A request whose connection failed is not on the wire, so each server is counted as well.
      requests += 2 * (arrival.exchanges->size() + run_.servers().size());
    }
  }
  return *(has_retry_budget_ = requests < retry_burst);
}

}  // namespace cuvee::sim::check
