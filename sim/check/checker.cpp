#include "sim/check/checker.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "sim/check/invariants/cancel_watch.h"
#include "sim/check/invariants/query_checks.h"
#include "sim/check/invariants/quota_watch.h"
#include "sim/check/invariants/recovery.h"
#include "sim/check/wanted.h"
#include "sim/check/watched_query.h"

namespace cuvee::sim {

using namespace check;

namespace {

/// How stale an answer may be once the federation has recovered.
constexpr Duration settled_staleness = 5s;

struct WatchedBroker {
  NameMap<Instant> heard;        ///< When each cluster's ZooKeeper last was.
  NameMap<std::string> running;  ///< Tags by request id; empty for a query that has none.
  Duration paused{};
  std::optional<Instant> paused_since;

  [[nodiscard]] Duration paused_until(Instant now) const {
    return paused + (now - paused_since.value_or(now));
  }
};

}  // namespace

struct Checker::State {
  Topology topology;
  std::function<Instant()> tell_time;
  History history;
  Conditions conditions;
  Disturbances disturbances;
  CancelWatch cancels{topology, disturbances};
  QuotaWatch quotas{topology, disturbances};
  WireLog wire;
  Reference reference;
  NameMap<WatchedBroker> brokers;
  NameMap<WatchedQuery> queries;  ///< By tag.
  Instant abandoned_until;
  bool has_begun = false;
  bool is_recovering = false;
  std::vector<Violation> violations;
  CheckCounts counts;

  [[nodiscard]] Instant time_of_record() const { return has_begun ? tell_time() : always; }

  /// What the clusters hold when the first node starts counts as long since loaded.
  void begin() {
    has_begun = true;
    for (auto& [name, cluster] : history) {
      for (auto& [table_name, table] : cluster.tables) {
        table.begin();
      }
    }
  }

  void report(const std::string& tag, Finding finding, const BrokerResponse* response = nullptr) {
    violations.push_back(
        violation_by(queries.at(tag), tag, std::move(finding), response, tell_time()));
  }

  /// Says whether there was anything to report.
  bool report(const std::string& tag, const char* invariant, std::optional<std::string> summary,
              const BrokerResponse* response = nullptr) {
    if (summary) {
      report(tag, Finding{.invariant = invariant, .summary = *summary}, response);
    }
    return summary.has_value();
  }

  void begin_query(const std::string& broker, const Event& event) {
    const std::string id = std::to_string(*event.query_id);
    const auto found = queries.find(event.tag);
    WatchedBroker& watched = brokers.at(broker);
    watched.running[id] = found == queries.end() ? "" : found->first;
    if (found != queries.end()) {
      WatchedQuery& query = found->second;
      query.broker = broker;
      query.id = id;
      query.intent = read_intent(query.question, topology.brokers.at(broker));
      query.exchanges = &wire.exchanges(broker, id);
      query.began = tell_time();
      query.paused_before = watched.paused_until(query.began);
      query.ended.reset();
      cancels.on_begin(found->first, broker, id, query.intent, query.began);
    }
  }

  /// The checks that need no answer, since a client may hang up and a broker may crash.
  void end_query(const std::string& tag) {
    if (tag.empty()) {
      return;
    }
    WatchedQuery& query = queries.at(tag);
    const Instant now = tell_time();
    query.ended = now;
    query.heard = brokers.at(query.broker).heard;
    const BrokerFacts& facts = topology.brokers.at(query.broker);
    const Duration paused = brokers.at(query.broker).paused_until(now) - query.paused_before;
    report(tag, "deadline",
           check_deadline(history, facts, query.intent, now - query.began - paused));
    const std::deque<Exchange>& exchanges = *query.exchanges;
    report(tag, "isolation", check_isolation(history, facts, query.intent, exchanges));
    report(tag, "quota", quotas.on_end(query.broker, query.intent, query.began, exchanges));
    cancels.on_end(tag, exchanges, now);
    for (const Exchange& exchange : exchanges) {
      if (exchange.answered == never && !topology.cancelling_clusters.contains(exchange.cluster)) {
        abandoned_until = std::max(abandoned_until, exchange.sent + exchange.timeout);
      }
    }
  }

  void report(const std::optional<CancelWatch::Fault>& fault) {
    if (fault) {
      report(fault->tag, "cancellation", fault->summary);
    }
  }

  void end_all_queries(WatchedBroker& broker) {
    for (const auto& [id, tag] : std::exchange(broker.running, {})) {
      end_query(tag);
    }
  }

  void judge(const std::string& tag, const BrokerResponse& response, bool is_flagged) {
    const WatchedQuery& query = queries.at(tag);
    const BrokerFacts& facts = topology.brokers.at(query.broker);
    const Instant oldest =
        query.is_recovery
            ? query.began - settled_staleness
            : conditions.oldest_moment(query.broker, facts.session_timeout, query.began);
    const std::string no_model;
    const bool is_unlike_model =
        query.is_recovery && overrides_counts(history, facts, query.intent);
    const AnswerCase answer{.history = history,
                            .conditions = conditions,
                            .broker = query.broker,
                            .facts = facts,
                            .intent = query.intent,
                            .model = is_unlike_model ? no_model : query.question.model,
                            .exchanges = *query.exchanges,
                            .response = response,
                            .is_flagged = is_flagged,
                            .began = query.began,
                            .window = {oldest, query.ended.value_or(tell_time())}};
    if (report(tag, "complete-or-flagged", check_flag(answer), &response) ||
        (query.is_recovery && report(tag, "recovery", check_recovered(answer), &response))) {
      return;
    }
    report(tag, "cancellation", cancels.on_answer(tag, response), &response);
    if (std::optional<Finding> finding = judge_content(query, answer, reference, counts)) {
      report(tag, *std::move(finding), &response);
    }
  }

  void report_leftovers(const std::vector<Leftover>& leftovers, std::string summary) {
    std::vector<std::string> evidence;
    for (const Leftover& leftover : leftovers) {
      if (leftover.count > 0) {
        evidence.push_back(fmt::format("{}: {} {}", leftover.place, leftover.count, leftover.what));
      }
    }
    if (!evidence.empty()) {
      violations.push_back({"no-leak", tell_time(), "", std::move(summary), std::move(evidence)});
    }
  }
};

Checker::Checker(Topology topology, std::function<Instant()> tell_time)
    : state_(std::make_unique<State>()) {
  for (const std::string& cluster : topology.clusters) {
    state_->history.try_emplace(cluster);
  }
  for (const auto& [broker, facts] : topology.brokers) {
    state_->brokers.try_emplace(broker);
    state_->history.try_emplace(facts.cluster);
  }
  state_->topology = std::move(topology);
  state_->tell_time = std::move(tell_time);
}

Checker::~Checker() = default;

void Checker::on_znode(std::string_view cluster, std::string_view path, const std::string* data) {
  state_->history[std::string(cluster)].on_znode(path, data, state_->time_of_record());
  state_->quotas.on_znode(cluster, path, data, state_->time_of_record());
  state_->cancels.on_znode(path, state_->time_of_record());
}

void Checker::on_planted(std::string_view cluster, std::string_view path) {
  state_->history[std::string(cluster)].on_planted(path.substr(path.starts_with('/') ? 1 : 0));
}

void Checker::on_segment(SegmentCopy copy) {
  TableHistory& table = state_->history[copy.cluster].table(copy.table);
  table.add_copy(std::move(copy), state_->tell_time());
}

void Checker::on_faults(std::vector<Hindrance> in_force) {
  state_->disturbances.set(state_->tell_time(), in_force);
  state_->conditions.set(state_->tell_time(), std::move(in_force));
}

void Checker::on_mark(std::string_view node, const Event& event) {
  const EventKind kind = event.kind;
  if (!state_->has_begun && kind == EventKind::node_start) {
    state_->begin();
  }
  if (kind == EventKind::node_crash || kind == EventKind::node_stop || event.is_outage) {
    state_->disturbances.note_break(state_->tell_time());
  }
  const auto found = state_->brokers.find(node);
  if (found == state_->brokers.end()) {
    state_->report(state_->cancels.on_mark(node, event, state_->tell_time()));
    return;
  }
  WatchedBroker& broker = found->second;
  if (kind == EventKind::query_begin) {
    state_->begin_query(found->first, event);
  } else if (kind == EventKind::query_end) {
    if (const auto running = broker.running.extract(std::to_string(*event.query_id))) {
      state_->end_query(running.mapped());
    }
  } else if (kind == EventKind::node_pause) {
    broker.paused_since = broker.paused_since.value_or(state_->tell_time());
  } else if (kind == EventKind::node_resume || kind == EventKind::node_crash ||
             kind == EventKind::node_stop) {
    broker.paused = broker.paused_until(state_->tell_time());
    broker.paused_since.reset();
    if (kind != EventKind::node_resume) {
      state_->end_all_queries(broker);
      state_->report(state_->cancels.on_mark(node, event, state_->tell_time()));
    }
  } else if (kind == EventKind::node_start) {
    broker.heard.clear();
    state_->quotas.on_start(node);
  }
}

void Checker::on_request_bytes(std::uint64_t connection, const std::string& broker,
                               const std::string& server, std::string_view bytes) {
  state_->wire.on_request_bytes(connection, broker, server, bytes, state_->tell_time());
}

void Checker::on_reply_bytes(std::uint64_t connection, std::string_view bytes) {
  state_->wire.on_reply_bytes(connection, bytes, state_->tell_time());
}

void Checker::on_heard(std::string_view broker, std::string_view cluster) {
  if (const auto found = state_->brokers.find(broker); found != state_->brokers.end()) {
    found->second.heard[std::string(cluster)] = state_->tell_time();
  }
}

void Checker::on_query(const std::string& tag, Question question) {
  state_->queries[tag] = {.question = std::move(question), .is_recovery = state_->is_recovering};
}

void Checker::on_answer(const std::string& tag, int http_status, std::string_view body) {
  WatchedQuery& query = state_->queries.at(tag);
  // A broker that wants a password has recovered as far as anyone can tell.
  query.is_answered = http_status == 401 || http_status == 403;
  const Result<BrokerResponse> response = parse_broker_response(body);
  if (query.broker.empty() || !response || (http_status != 200 && !response->request_id)) {
    return;
  }
  query.is_answered = true;
  ++state_->counts.answers;
  // Inside a JSON string these quotes would be escaped.
  state_->judge(tag, *response, body.find(R"("partialResult":true)") != std::string_view::npos);
}

std::size_t Checker::on_call(const Call& call) {
  return state_->cancels.on_call(call, state_->tell_time());
}

void Checker::on_call_answered(std::size_t number, int http_status, std::string_view body) {
  state_->report(state_->cancels.on_reply(number, http_status, body, state_->tell_time()));
}

std::vector<ZnodeWrite> Checker::quota_lifts() const { return state_->quotas.lifts(); }

std::vector<RecoveryQuestion> Checker::begin_recovery() {
  state_->is_recovering = true;
  return list_recovery_questions(state_->history, state_->topology);
}

void Checker::on_idle(const std::vector<Leftover>& running) {
  for (const auto& [tag, query] : state_->queries) {
    if (query.is_recovery && !query.is_answered) {
      state_->report(tag, "recovery", "every fault has ended, but it got no answer");
    }
  }
  std::vector<Leftover> leftovers = running;
  for (auto& [name, broker] : state_->brokers) {
    leftovers.push_back({name, "queries begun and never ended", broker.running.size()});
    state_->end_all_queries(broker);
  }
  state_->report_leftovers(leftovers, "work still runs, although no client waits");
}

Duration Checker::abandoned_time() const {
  return std::max(state_->abandoned_until - state_->tell_time(), Duration{});
}

void Checker::on_stopped(const std::vector<Leftover>& remaining) {
  state_->report_leftovers(remaining, "something remains, although every node has stopped");
}

std::vector<WantedTable> Checker::wanted_by(const std::string& tag) const {
  const WatchedQuery& query = state_->queries.at(tag);
  if (query.broker.empty()) {
    return {};
  }
  return find_wanted(state_->history, state_->topology.brokers.at(query.broker), query.intent,
                     query.began);
}

const std::vector<Violation>& Checker::violations() const { return state_->violations; }

CheckCounts Checker::counts() const { return state_->counts; }

}  // namespace cuvee::sim
