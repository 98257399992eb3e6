#include "sim/check/causes/circumstances.h"

#include <algorithm>
#include <ranges>

#include "sim/check/invariants/deadline.h"
#include "sim/check/record/shard_call.h"

namespace cuvee::sim::check {
namespace {

/// The time that a broker has to find a ZooKeeper member again, which may take an election.
constexpr Duration reconnect_time = 2s;
/// A request that nobody waits for keeps its turn while the broker tries to cancel it.
constexpr Duration withdrawal_time = 11s;
constexpr std::size_t arrivals_searched_max = 2048;
constexpr Duration work_time_min = 5ms;
/// A generous price for a byte of SQL, of a segment or of a reply, and for a cell of the answer.
constexpr Duration work_time_per_unit = 1us;

bool is_zookeeper_of(std::string_view cluster, std::string_view node) {
  return cluster_of(node) == cluster && node.substr(cluster.size()).starts_with("/zk");
}

bool leaves_segments_out(const Expression& filter) {
  return filter.is_call(Op::logical_and)
             ? std::ranges::any_of(filter.operands, leaves_segments_out)
             : filter.is_call(Op::not_in) &&
                   filter.operands[0] == Expression::identifier("$segmentName");
}

bool breaks_contact(const Trouble& trouble, const std::string& broker, std::string_view cluster) {
  const auto has_zookeeper = [&](const std::vector<std::string>& nodes) {
    return std::ranges::any_of(nodes,
                               [&](const auto& node) { return is_zookeeper_of(cluster, node); });
  };
  const auto has_either = [&](const std::vector<std::string>& nodes) {
    return has_zookeeper(nodes) || std::ranges::count(nodes, broker) > 0;
  };
  const FaultEffect& effect = trouble.effect;
  if (trouble.is({Symptom::silence, Symptom::refusal, Symptom::delay})) {
    return (has_zookeeper(effect.nodes) && has_either(effect.peers)) ||
           (has_zookeeper(effect.peers) && has_either(effect.nodes));
  }
  return trouble.is({Symptom::expiry}) ||
         (trouble.is({Symptom::down}) && has_zookeeper(effect.nodes)) ||
         (trouble.is({Symptom::pause, Symptom::lag}) && has_either(effect.nodes));
}

}  // namespace

Circumstances::Circumstances(const Topology& run_topology, const History& run_history,
                             const TroubleLog& run_troubles, const BrokerRecord& its_broker,
                             const QueryRecord& the_query, const BrokerResponse& its_response)
    : topology(run_topology),
      history(run_history),
      troubles(run_troubles),
      broker(its_broker),
      facts(topology.brokers.at(the_query.broker)),
      query(the_query),
      response(its_response) {}

Contact Circumstances::contact_at(std::string_view cluster, Instant time) const {
  const Duration settling = reconnect_time + topology.news_time();
  Contact found{.current_at = time};
  const auto breaks_it = [&](const Trouble& trouble) {
    return breaks_contact(trouble, query.broker, cluster);
  };
  while (const Trouble* trouble =
             troubles.find({found.current_at - settling, found.current_at}, breaks_it)) {
    found.trouble = found.trouble != nullptr ? found.trouble : trouble;
    found.current_at = trouble->from - 1ns;
  }
  found.view = {found.current_at - topology.news_time(), time};
  // A broker turns to its remotes only once it has read its own cluster.
  if (found.trouble != nullptr &&
      (found.current_at - settling < query.broker_started ||
       (cluster != facts.cluster &&
        contact_at(facts.cluster, found.current_at).current_at == always))) {
    found.current_at = always;
  }
  return found;
}

const Contact& Circumstances::contact(const std::string& cluster) const {
  const auto found = contacts_.find(cluster);
  return found != contacts_.end() ? found->second
                                  : contacts_[cluster] = contact_at(cluster, query.began);
}

const std::vector<NamedSource>& Circumstances::names() const {
  if (names_) {
    return *names_;
  }
  const Intent& intent = query.intent;
  std::set<std::string> tables(intent.tables.begin(), intent.tables.end());
  if (tables.empty() && !intent.table.empty()) {
    tables.insert(intent.table);
  }
  names_.emplace();
  for (const std::string& table : tables) {
    TimeWindow window = view(facts.cluster);
    if (const std::optional<ShardCall> call = ShardCall::from_name(table)) {
      for (const std::string& cluster : facts.shard_lists.at(call->list).clusters) {
        window.from = std::min(window.from, view(cluster).from);
      }
    }
    NamedSource& name = names_->emplace_back(NamedSource{intent.on_table(table)});
    name.resolutions = resolve_table(history, facts, name.intent, window);
    // A table that is half made or half deleted is in no resolution, and yet has some records.
    if (name.resolutions.empty()) {
      name.resolutions = resolve_table(history, facts, name.intent, all_time);
    }
  }
  return *names_;
}

const std::vector<SourceTable>& Circumstances::sources() const {
  if (sources_) {
    return *sources_;
  }
  sources_.emplace();
  std::set<std::pair<std::string_view, std::string_view>> known;
  for (const NamedSource& name : names()) {
    for (const Resolution& resolution : name.resolutions) {
      for (const SourceTable& source : resolution.sources) {
        if (known.emplace(source.cluster, source.table).second) {
          sources_->push_back(source);
        }
      }
    }
  }
  return *sources_;
}

bool Circumstances::is_tampered(const std::string& cluster, std::string_view table) const {
  const auto found = history.find(cluster);
  return found != history.end() && (found->second.tampered.contains(std::string_view()) ||
                                    found->second.tampered.contains(raw_table_name(table)));
}

std::optional<std::string> Circumstances::option(const std::string& name) const {
  const std::map<std::string, std::string> options = read_options(query.question);
  const auto found = options.find(name);
  return found == options.end() ? std::nullopt : std::optional(found->second);
}

const Timeline<InstanceStatus>& Circumstances::instance(const std::string& cluster,
                                                        std::string_view id) const {
  static const Timeline<InstanceStatus> unknown;
  const auto& instances = history.at(cluster).instances;
  const auto found = instances.find(id);
  return found == instances.end() ? unknown : found->second;
}

bool Circumstances::may_route(const std::string& cluster, const std::string& id,
                              const ReplicaLife& replica) const {
  const TimeWindow window = view(cluster);
  return replica.wanted.ever(window, is_serving) && replica.actual.ever(window, is_serving) &&
         instance(cluster, id).ever(window, &InstanceStatus::is_routable);
}

bool Circumstances::must_route(const std::string& cluster, const std::string& id,
                               const ReplicaLife& replica) const {
  const TimeWindow window = view(cluster);
  return replica.wanted.throughout(window, is_serving) &&
         replica.actual.throughout(window, is_serving) &&
         instance(cluster, id).throughout(window, &InstanceStatus::is_routable);
}

const std::set<std::string>& Circumstances::servers() const {
  if (servers_) {
    return *servers_;
  }
  servers_.emplace();
  for (const SourceTable& source : sources()) {
    std::set<std::string_view> ids;
    for (const auto& [segment, replicas] : source.history->replicas().partitions()) {
      for (const auto& [id, replica] : replicas) {
        if (!ids.contains(id) && may_route(source.cluster, id, replica)) {
          ids.insert(id);
          servers_->insert(topology.server_node(source.cluster, id));
        }
      }
    }
  }
  for (const Exchange& exchange : *query.exchanges) {
    servers_->insert(exchange.server);
  }
  return *servers_;
}

bool Circumstances::may_be_older(const std::string& server) const {
  const std::string cluster(cluster_of(server));
  return instance(cluster, topology.server_id(server))
      .ever(view(cluster), &InstanceStatus::is_older);
}

Duration Circumstances::closing_time() const { return topology.latency * 2 + 1ms; }

TimeWindow Circumstances::exposure() const { return {query.began - closing_time(), query.ended}; }

const ServerCondition& Circumstances::condition(const std::string& server) const {
  const auto [entry, is_new] = conditions_.try_emplace(server);
  if (!is_new) {
    return entry->second;
  }
  const auto find = [&](TimeWindow window, std::initializer_list<Symptom> symptoms) {
    return troubles.find(window, [&](const Trouble& trouble) {
      return trouble.is(symptoms) &&
             (trouble.is_in(server) || trouble.is_between(query.broker, server));
    });
  };
  const auto holds = {Symptom::silence, Symptom::delay, Symptom::pause};
  const Trouble* held = find(exposure(), holds);
  // What holds bytes up also holds up the news that an earlier connection has ended.
  TimeWindow unheard = exposure();
  for (const Trouble* earlier = held; earlier != nullptr;
       earlier = find({unheard.from, unheard.from}, holds)) {
    unheard.from = std::min(unheard.from, earlier->from - closing_time());
  }
  entry->second = {.refusal = find(unheard, {Symptom::refusal, Symptom::down}),
                   .stall = held != nullptr ? held : find(exposure(), {Symptom::slowness}),
                   .is_crowded = is_crowded(server),
                   .has_failed = std::ranges::any_of(*query.exchanges, [&](const Exchange& asked) {
                     return asked.server == server && is_failure(*this, asked);
                   })};
  return entry->second;
}

bool Circumstances::is_crowded(const std::string& server) const {
  std::size_t requests = 0;
  for (const Arrival& arrival :
       broker.arrivals | std::views::reverse | std::views::take(arrivals_searched_max)) {
    if (arrival.began > query.ended || arrival.ended < query.began - withdrawal_time) {
      continue;
    }
    const auto holds_a_turn = [&](const Exchange& exchange) {
      return exchange.server == server && exchange.answered >= query.began;
    };
    // Another query may hold a turn while it dials, which the wire does not show.
    const bool may_dial = arrival.query != &query && arrival.ended >= query.began;
    requests += std::max<std::size_t>(std::ranges::count_if(*arrival.exchanges, holds_a_turn),
                                      may_dial ? 1 : 0);
  }
  return requests >= facts.limits.server_requests;
}

const Trouble* Circumstances::broker_trouble(Symptom symptom) const {
  return troubles.find(exposure(), [&](const Trouble& trouble) {
    return trouble.is({symptom}) && trouble.is_in(query.broker);
  });
}

TimeWindow Circumstances::deadline() const {
  if (!deadline_) {
    const TimeoutRange timeouts = find_timeouts(history, facts, query.intent);
    deadline_ = {query.began + timeouts.shortest, query.began + timeouts.longest};
  }
  return *deadline_;
}

Duration Circumstances::work_time() const {
  if (work_time_) {
    return *work_time_;
  }
  std::size_t units = query.question.sql.size();
  if (response.rows) {
    units += response.rows->row_count() * response.rows->columns.size();
  }
  for (const Exchange& exchange : *query.exchanges) {
    units += exchange.reply_size;
    const auto& tables = history.at(exchange.cluster).tables;
    if (const auto table = tables.find(exchange.table); table != tables.end()) {
      for (const std::string& segment : exchange.segments) {
        const std::vector<StoredCopy>& copies = table->second.copies(segment);
        units += copies.empty() ? 0 : copies.back().facts().blob->size();
      }
    }
  }
  // The pairs of a join cannot be told from its inputs, so the broker's own figure is believed.
  const Duration merging = 1ms * response.statistics.reduce_time_ms;
  return *(work_time_ =
               work_time_min + merging + work_time_per_unit * static_cast<std::int64_t>(units));
}

Duration Circumstances::trip_time() const {
  // A dial and a request each go there and back. Any change of the faults, wherever they are,
  // sets a dial back to the start of its present way.
  return topology.latency * (4 + troubles.count_changes({query.began, query.ended})) + work_time();
}

bool is_failure(const Circumstances& run, const Exchange& exchange) {
  if (exchange.garbled <= run.query.ended) {
    return true;
  }
  const InstanceRequest& request = *exchange.request;
  const bool may_differ_in_count =
      std::cmp_greater(exchange.stats.segments, exchange.segments.size()) ||
      !request.optional_segments.empty();
  return exchange.answered <= run.query.ended &&
         (!exchange.is_whole() || (may_differ_in_count && request.query.filter &&
                                   leaves_segments_out(*request.query.filter)));
}

}  // namespace cuvee::sim::check
