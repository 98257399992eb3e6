#include "sim/check/invariants/cancellation.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"
#include "broker/http/http.h"
#include "sim/check/invariants/access.h"

namespace cuvee::sim::check {
namespace {

constexpr Duration time_to_stop = 1s;
/// A cancel dials and then asks, and one that is refused or overtakes its request does so again.
constexpr int trips_for_a_cancel = 8;

bool says_cancelled(const BrokerResponse& response, std::string_view words) {
  return std::ranges::any_of(response.errors, [&](const QueryError& error) {
    return error.code == ErrorCode::query_cancellation &&
           error.message.find(words) != std::string::npos;
  });
}

}  // namespace

void CancellationCheck::on_begin(const std::string& tag) {
  const QueryRecord& query = queries_.at(tag);
  tags_[query.id].insert(tag);
  if (query.intent.client_id) {
    tags_[*query.intent.client_id].insert(tag);
  }
}

void CancellationCheck::on_end(const std::string& tag) {
  const QueryRecord& query = queries_.at(tag);
  for (const Exchange& exchange : *query.exchanges) {
    if (exchange.answered == never && topology_.cancelling_clusters.contains(exchange.cluster)) {
      orphans_[{exchange.server, exchange.id}] = {tag, query.broker,
                                                  exchange.sent + exchange.timeout};
    }
  }
}

std::vector<const CancellationCheck::Cancel*> CancellationCheck::causes_of(
    const QueryRecord& query) const {
  std::vector<const Cancel*> causes;
  for (const std::string& id : {query.id, query.intent.client_id.value_or(""), std::string()}) {
    const auto calls = calls_by_id_.find(id);
    if (calls == calls_by_id_.end()) {
      continue;
    }
    for (const std::size_t number : calls->second) {
      const Cancel& cancel = *calls_[number];
      const std::string& database = cancel.call.database;
      if (cancel.sent <= query.ended && cancel.spent >= query.began &&
          (cancel.is_to_server() ||
           (cancel.names(query) &&
            (database.empty() || equals_ignoring_case(database, query.intent.database))))) {
        causes.push_back(&cancel);
      }
    }
  }
  return causes;
}

bool CancellationCheck::is_denied(const Cancel& cancel, const QueryRecord& query) {
  return !cancel.is_to_server() && permission_to_see(cancel, query) == Permission::denied;
}

std::optional<std::string> CancellationCheck::on_answer(const std::string& tag,
                                                        const BrokerResponse& response) const {
  if (!says_cancelled(response, "Cancelled")) {
    return std::nullopt;
  }
  if (causes_of(queries_.at(tag)).empty()) {
    return "it was stopped, but no cancel named it and its database";
  }
  if (says_cancelled(response, "Cancelled by") && response.rows) {
    return "it was cancelled, but has rows";
  }
  return std::nullopt;
}

std::optional<std::string> CancellationCheck::check_canceller(
    const std::string& tag, const BrokerResponse& response) const {
  if (!says_cancelled(response, "Cancelled")) {
    return std::nullopt;
  }
  const QueryRecord& query = queries_.at(tag);
  const std::vector<const Cancel*> causes = causes_of(query);
  const auto was_denied = [&](const Cancel* cancel) { return is_denied(*cancel, query); };
  return !causes.empty() && std::ranges::all_of(causes, was_denied)
             ? std::optional("it was stopped by a caller who may not see it")
             : std::nullopt;
}

std::optional<CancellationCheck::Breach> CancellationCheck::on_mark(std::string_view node,
                                                                    const Event& event,
                                                                    Instant now) {
  const bool takes_cancels = topology_.cancelling_clusters.contains(cluster_of(node));
  if (takes_cancels && event.kind == EventKind::server_request) {
    arrivals_.emplace(RequestKey(node, event.request_id), now);
  } else if (takes_cancels && event.kind == EventKind::server_reply) {
    return judge_request(RequestKey(node, event.request_id), now);
  } else if (event.kind == EventKind::node_crash || event.kind == EventKind::node_stop) {
    std::erase_if(orphans_, [&](const auto& entry) { return entry.second.broker == node; });
  }
  return std::nullopt;
}

void CancellationCheck::on_znode(std::string_view path, Instant now) {
  if (path.starts_with("LIVEINSTANCES/Broker_")) {
    brokers_changed_ = now;
  }
}

std::optional<CancellationCheck::Breach> CancellationCheck::judge_request(const RequestKey& key,
                                                                          Instant now) {
  const auto arrival = arrivals_.extract(key);
  const auto orphan = orphans_.extract(key);
  if (!arrival || !orphan) {
    return std::nullopt;
  }
  const auto& [tag, broker, deadline] = orphan.mapped();
  const Instant unwanted = std::max(queries_.at(tag).ended, arrival.mapped());
  if (!faults_.was_clear(broker, key.first, unwanted, std::min(now, deadline),
                         time_to_stop + topology_.latency * trips_for_a_cancel)) {
    return std::nullopt;
  }
  return Breach{tag,
                fmt::format("{} worked on it for {} after it had ended, within reach of a cancel",
                            key.first, to_string(now - unwanted))};
}

std::size_t CancellationCheck::on_call(const CallRecord& record) {
  const ClientCall& call = record.call;
  const HttpRequest request{.target = call.target};
  const std::vector<std::string> parts = split(request.path(), '/');
  const auto has = [&](const char* part) { return std::ranges::count(parts, part) > 0; };
  std::optional<Cancel>& cancel = calls_.emplace_back();
  if (call.method == "DELETE" && (has("query") || has("queryClient") || has("clientQuery"))) {
    const bool is_client_id = !request.path().starts_with("/query/") ||
                              to_lower(request.parameter("client").value_or("")) == "true";
    cancel = Cancel{record, url_decode(parts.back()), is_client_id};
    calls_by_id_[cancel->is_to_server() ? "" : cancel->id].push_back(calls_.size() - 1);
  }
  return calls_.size() - 1;
}

std::optional<CancellationCheck::Breach> CancellationCheck::on_reply(std::size_t number, int status,
                                                                     std::string_view body,
                                                                     Instant now) {
  std::optional<Cancel>& cancel = calls_.at(number);
  if (!cancel || (status != 200 && status != 404) ||
      body.find("Not confirmed by Broker_") != std::string_view::npos ||
      faults_.any_between(cancel->sent, now)) {
    return std::nullopt;
  }
  cancel->spent = now;
  for (const std::string& tag : tags_[cancel->id]) {
    const QueryRecord& query = queries_.at(tag);
    // A query that another cancel has stopped is no longer found, although it takes a moment to
    // end.
    const bool may_be_stopping =
        status == 404 && std::ranges::any_of(causes_of(query), [&](const Cancel* other) {
          return other != &*cancel && !is_denied(*other, query);
        });
    const bool is_missed =
        query.began < cancel->sent && query.ended == never && !may_be_stopping &&
        cancel->names(query) &&
        (cancel->call.database.empty() || cancel->call.database == query.intent.database);
    if (is_missed && (cancel->is_client_id ? must_reach(*cancel, query)
                                           : status == 200 || (cancel->call.node == query.broker &&
                                                               must_reach(*cancel, query)))) {
      return Breach{tag,
                    fmt::format("it still runs, although {} has answered a cancel of '{}' with "
                                "HTTP {}",
                                cancel->call.node, cancel->id, status)};
    }
  }
  return std::nullopt;
}

bool CancellationCheck::must_reach(const Cancel& cancel, const QueryRecord& query) const {
  const auto is_plain = [](const auto& broker) { return broker.second.cancels_all_duplicates; };
  if (!std::ranges::all_of(topology_.brokers, is_plain) || cancel.is_to_server() ||
      permission_to_see(cancel, query) != Permission::granted) {
    return false;
  }
  const std::string_view cluster = cluster_of(cancel.call.node);
  if (cancel.call.node == query.broker ||
      (cancel.call.node.ends_with("/controller") && cluster == cluster_of(query.broker))) {
    return true;
  }
  // Other brokers are found through ZooKeeper, and a broker's knowledge of it may be behind.
  return faults_.last_settled(cancel.sent) == cancel.sent &&
         brokers_changed_ < cancel.sent - topology_.news_time() &&
         std::ranges::any_of(
             topology_.brokers,
             [&](const auto& broker) {
               const BrokerFacts& facts = broker.second;
               return facts.cluster == cluster &&
                      (cluster == cluster_of(query.broker) ||
                       std::ranges::count(facts.remotes, cluster_of(query.broker)) > 0);
             });
}

}  // namespace cuvee::sim::check
