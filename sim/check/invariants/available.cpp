#include "sim/check/invariants/available.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "sim/check/causes/replica_outlook.h"

namespace cuvee::sim::check {
namespace {

using Breach = std::optional<std::string>;

/// The requests that have asked for one segment on behalf of one leaf, in the order of sending.
struct SegmentRequests {
  SegmentPlace place;
  std::vector<const Exchange*> exchanges;
};

std::vector<SegmentRequests> group_by_segment(const Circumstances& run) {
  using Names = std::tuple<std::string_view, std::string_view, std::string_view>;
  std::map<Names, std::map<std::string_view, std::size_t>> indexes;
  std::vector<SegmentRequests> segments;
  for (const Exchange& exchange : *run.query.exchanges) {
    static const TableHistory unknown(std::make_shared<ServerStatus>());
    const auto& tables = run.history.at(exchange.cluster).tables;
    const auto table = tables.find(exchange.table);
    // Under clusterAllReplicas, each server is asked for a copy of its own.
    const bool is_copy = exchange.leaf.empty()
                             ? run.query.intent.counts_replicas
                             : exchange.leaf_table().starts_with("clusterAllReplicas(");
    auto& index =
        indexes[{exchange.leaf, is_copy ? exchange.server : exchange.cluster, exchange.table}];
    for (const std::string& segment : exchange.segments) {
      const auto [entry, is_new] = index.try_emplace(segment, segments.size());
      if (is_new) {
        segments.push_back({{exchange.cluster, exchange.table,
                             table == tables.end() ? unknown : table->second, segment}});
      }
      segments[entry->second].exchanges.push_back(&exchange);
    }
  }
  return segments;
}

class AvailabilityCheck {
 public:
  AvailabilityCheck(const Circumstances& run, const WireLog& wire, std::span<const Cause> causes)
      : run_(run),
        query_(run.query),
        outlook_(run, wire),
        causes_(causes),
        blames_servers_(std::ranges::any_of(causes, &Cause::is_of_request)),
        segments_(group_by_segment(run)) {}

  [[nodiscard]] Breach check() const {
    const bool was_paused = run_.broker_trouble(Symptom::pause) != nullptr;
    // An answer that took no longer than one request has waited for nothing.
    const bool is_timed =
        !was_paused && (blames_servers_ || query_.ended - query_.began > run_.trip_time());
    Breach breach;
    for (auto segment = segments_.begin(); !breach && segment != segments_.end(); ++segment) {
      if (!run_.is_tampered(segment->place.cluster, segment->place.table)) {
        breach = check_servers_asked(*segment);
        breach = breach ? breach : check_second_requests(*segment);
        breach = breach || was_paused ? breach : check_first_choice(*segment);
        breach = breach || !is_timed ? breach : check_arrival(*segment);
      }
    }
    for (auto cause = causes_.begin(); !breach && is_timed && cause != causes_.end(); ++cause) {
      breach = check_loss(*cause);
    }
    return breach || !is_timed ? breach : check_ending();
  }

 private:
  [[nodiscard]] std::string after(Instant time) const { return to_string(time - query_.began); }
  /// The earliest time at which silence is a reason to ask another replica.
  [[nodiscard]] Instant half_time() const {
    return query_.began + (run_.deadline().from - query_.began) / 2;
  }

  /// A broker must not ask a server that is stopping, disabled or without the segment, once it can
  /// have heard of that.
  [[nodiscard]] Breach check_servers_asked(const SegmentRequests& requests) const {
    const SegmentPlace& place = requests.place;
    const ReplicaHistory::Lives& replicas = place.history.replicas().of(place.segment);
    for (const Exchange* exchange : requests.exchanges) {
      const auto replica = replicas.find(run_.topology.server_id(exchange->server));
      if (replica == replicas.end() ||
          !run_.may_route(place.cluster, replica->first, replica->second)) {
        return fmt::format("it asked {} for {}, which the cluster had ceased to route there",
                           exchange->server, place.segment);
      }
    }
    return std::nullopt;
  }

  /// Second requests spend the budget on which other queries rely.
  [[nodiscard]] Breach check_second_requests(const SegmentRequests& requests) const {
    const std::vector<const Exchange*>& asked = requests.exchanges;
    const std::string& segment = requests.place.segment;
    if (asked.size() > run_.facts.limits.retries + 1) {
      return fmt::format("it asked {} times for {}, and may retry {} times", asked.size(), segment,
                         run_.facts.limits.retries);
    }
    for (std::size_t index = 1; index < asked.size(); ++index) {
      const Exchange& next = *asked[index];
      const auto earlier = std::span(asked).first(index);
      if (std::ranges::count(earlier, next.server, &Exchange::server) > 0) {
        return fmt::format("it asked {} twice for {}", next.server, segment);
      }
      const Exchange& last = *earlier.back();
      const bool has_failed = run_.condition(last.server).refusal != nullptr ||
                              (std::min(last.answered, last.garbled) <= next.sent &&
                               is_failure(run_, last) && calls_for_retry(last));
      if (!has_failed && next.sent < half_time()) {
        return fmt::format(
            "it asked again for {} after {}, with no failure to retry and over half its time left",
            segment, after(next.sent));
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] Breach check_first_choice(const SegmentRequests& requests) const {
    const Exchange& first = *requests.exchanges.front();
    if (first.answered <= query_.ended && first.errors.empty() &&
        first.answered - first.sent <= run_.trip_time()) {
      return std::nullopt;
    }
    // From half of the time left, the first request on the wire may be a second one.
    if (first.sent >= half_time()) {
      return std::nullopt;
    }
    const auto better = outlook_.better_replica(requests.place, first.server, first.sent);
    if (!better) {
      return std::nullopt;
    }
    return fmt::format("it asked {} for {} after seeing it fail, although {} was healthy",
                       first.server, requests.place.segment, *better);
  }

  /// When the first usable reply for the segment arrived, or `never`.
  [[nodiscard]] Instant arrival_of(const SegmentRequests& requests) const {
    Instant arrival = never;
    for (const Exchange* exchange : requests.exchanges) {
      if (exchange->answered <= query_.ended && !is_failure(run_, *exchange)) {
        arrival = std::min(arrival, exchange->answered);
      }
    }
    return arrival;
  }

  /// The latest time at which the broker can have begun to ask for a leaf, if it sent a request
  /// for it at `sent`. A leaf of a multi-stage query may wait for the replies of others.
  [[nodiscard]] Instant start_of(std::string_view leaf, Instant sent) const {
    Instant start = query_.began;
    if (query_.intent.tables.size() == 1 || query_.intent.shape == Intent::Shape::one_table) {
      return start;
    }
    for (const Exchange& exchange : *query_.exchanges) {
      if (exchange.leaf == leaf) {
        sent = std::min(sent, exchange.sent);
      }
    }
    for (const Exchange& exchange : *query_.exchanges) {
      if (exchange.answered <= sent) {
        start = std::max(start, exchange.answered);
      }
    }
    // A round may also end with a failed connection, which the wire does not show.
    return blames_servers_ && !leaf.empty() ? sent : start;
  }

  [[nodiscard]] Breach check_arrival(const SegmentRequests& requests) const {
    const Exchange& first = *requests.exchanges.front();
    const Instant arrival = arrival_of(requests);
    const std::optional<Promise> promise =
        outlook_.promise(requests.place, start_of(first.leaf, first.sent), requests.exchanges);
    if (!promise || arrival <= promise->due) {
      return std::nullopt;
    }
    if (arrival == never && blames_servers_) {
      return fmt::format("it lacks {}, which {} could have given within {}", requests.place.segment,
                         promise->server, after(promise->due));
    }
    if (query_.ended <= promise->due) {
      return std::nullopt;
    }
    return fmt::format("it waited {} for {}, which {} could have given within {}",
                       after(std::min(arrival, query_.ended)), requests.place.segment,
                       promise->server, after(promise->due));
  }

  /// A request whose connection failed is not on the wire, and may have been for any segment of
  /// its server. So that server is blamed in vain if other replicas could have given them all.
  [[nodiscard]] Breach check_loss(const Cause& cause) const {
    if (cause.kind != Cause::Kind::silent_server && cause.kind != Cause::Kind::unreachable_server) {
      return std::nullopt;
    }
    const auto is_final = [&](const Exchange& exchange) {
      return is_failure(run_, exchange) && !calls_for_retry(exchange);
    };
    // Its round may have begun with the last reply, or after a wait for another blamed server.
    const bool has_rounds = query_.intent.tables.size() > 1;
    if (std::ranges::any_of(*query_.exchanges, is_final)) {
      return std::nullopt;
    }
    const Instant start = has_rounds ? start_of({}, query_.ended) : query_.began;
    const std::string id = run_.topology.server_id(cause.server);
    std::optional<Promise> promise;
    for (const SourceTable& source : run_.sources()) {
      if (source.cluster != cause.cluster) {
        continue;
      }
      for (const auto& [segment, replicas] : source.history->replicas().partitions()) {
        if (replicas.contains(id) && run_.may_route(source.cluster, id, replicas.at(id))) {
          promise =
              outlook_.promise({source.cluster, source.table, *source.history, segment}, start, {});
          if (!promise || run_.is_tampered(source.cluster, source.table)) {
            return std::nullopt;
          }
        }
      }
    }
    if (!promise) {
      return std::nullopt;
    }
    return fmt::format("it lacks the segments of {}, although each has a healthy replica",
                       cause.server);
  }

  /// Once each request has been answered or has failed for good, nothing is left to wait for.
  [[nodiscard]] Breach check_ending() const {
    Instant done = query_.began;
    for (const SegmentRequests& segment : segments_) {
      const Instant arrival = arrival_of(segment);
      if (arrival == never && !blames_servers_) {
        return std::nullopt;
      }
      done = arrival == never ? done : std::max(done, arrival);
    }
    for (const Cause& cause : causes_) {
      using enum Cause::Kind;
      // The query may have been stopped, or its time up, while it was still dialling.
      if (cause.kind == cancel || cause.kind == stopping_broker || cause.kind == short_timeout ||
          cause.kind == unread_query) {
        return std::nullopt;
      }
    }
    if (blames_servers_) {
      const auto may_stall = [&](const std::string& server) {
        return run_.condition(server).may_stall();
      };
      if (std::ranges::any_of(run_.servers(), may_stall)) {
        return std::nullopt;
      }
      const std::size_t attempts = std::min(run_.facts.limits.retries + 1, run_.servers().size()) *
                                   std::max<std::size_t>(query_.intent.tables.size(), 1);
      done += run_.trip_time() * static_cast<std::int64_t>(attempts);
    }
    if (query_.ended <= done + run_.work_time()) {
      return std::nullopt;
    }
    return fmt::format("it answered after {}, although it had nothing to wait for after {}",
                       after(query_.ended), after(done));
  }

  const Circumstances& run_;
  const QueryRecord& query_;
  ReplicaOutlook outlook_;
  std::span<const Cause> causes_;
  bool blames_servers_;
  std::vector<SegmentRequests> segments_;
};

}  // namespace

std::optional<std::string> check_available(const Circumstances& run, const WireLog& wire,
                                           std::span<const Cause> causes) {
  return AvailabilityCheck(run, wire, causes).check();
}

}  // namespace cuvee::sim::check
