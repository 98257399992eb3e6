#include "sim/check/checker.h"

#include <algorithm>
#include <utility>

#include "sim/check/invariants/access.h"
#include "sim/check/invariants/available.h"
#include "sim/check/invariants/cancellation.h"
#include "sim/check/invariants/complete_or_flagged.h"
#include "sim/check/invariants/deadline.h"
#include "sim/check/invariants/endpoints.h"
#include "sim/check/invariants/flagged_for_a_reason.h"
#include "sim/check/invariants/isolation.h"
#include "sim/check/invariants/no_leak.h"
#include "sim/check/invariants/quota.h"
#include "sim/check/invariants/recovery.h"
#include "sim/check/invariants/settings.h"
#include "sim/check/search/search.h"
#include "sim/check/search/system_answer.h"

namespace cuvee::sim {

using namespace check;

struct Checker::State {
  Topology topology;
  std::function<Instant()> tell_time;
  History history;
  FaultHistory faults;
  TroubleLog troubles;
  WireLog wire;
  Reference reference;
  NameMap<BrokerRecord> brokers;
  NameMap<QueryRecord> queries;  ///< By tag.
  std::vector<CallRecord> calls;
  CurrentRecords records{topology};
  SettingsHistory settings{topology, faults};
  SettingsCheck effects{records};
  EndpointCheck endpoints{topology, records};
  CancellationCheck cancels{topology, faults, queries};
  QuotaCheck quotas{topology, history, faults};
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
    const QueryRecord& query = queries.at(tag);
    const bool is_unrecovered =
        query.is_recovery && finding.invariant == Invariant::complete_or_flagged;
    violations.push_back({is_unrecovered ? Invariant::recovery : finding.invariant, tell_time(),
                          tag, finding.summary,
                          with_context(std::move(finding.evidence), query, response)});
  }

  /// Says whether there was anything to report.
  bool report(const std::string& tag, Invariant invariant, std::optional<std::string> summary,
              const BrokerResponse* response = nullptr) {
    if (summary) {
      report(tag, Finding{.invariant = invariant, .summary = *summary}, response);
    }
    return summary.has_value();
  }

  void report(const CallRecord& record, Invariant invariant, std::optional<std::string> summary) {
    if (const ClientCall& call = record.call; summary) {
      violations.push_back({invariant,
                            tell_time(),
                            "",
                            *std::move(summary),
                            {"call: " + call.method + " " + call.target + " at " + call.node}});
    }
  }

  /// Reads names as the broker may, at any time from `since` until now.
  [[nodiscard]] MentionReader names_at(const std::string& broker, const BrokerSettings& own,
                                       Instant since) const {
    const Instant settled = faults.last_settled(since);
    return {history, topology.brokers.at(broker), own,
            TimeWindow{settled - topology.news_time() - 1s, tell_time()}, settled == since};
  }

  void apply_settings(QueryRecord& query) {
    query.settings = settings.of(query.broker);
    if (!query.settings) {
      // A broker's own keys hold whatever its cluster's config may have said when it started.
      add_default_limit(BrokerSettings(topology.brokers.at(query.broker).properties, {}),
                        query.intent, query.question);
      return;
    }
    add_default_limit(*query.settings, query.intent, query.question);
    query.caller = identify(*query.settings, query.question.authorization);
    if (!query.settings->text(principals_key).empty() ||
        query.intent.shape == Intent::Shape::other) {
      query.tables = names_at(query.broker, *query.settings, query.began)
                         .of_query(query.question, query.intent);
    }
  }

  /// The settings that a node's requests meet: a broker's own, or those that all the brokers of a
  /// controller's cluster share. Null if they are unknown.
  [[nodiscard]] BrokerSettingsPtr settings_behind(const std::string& node) {
    BrokerSettingsPtr shared;
    for (const auto& [broker, facts] : topology.brokers) {
      if (broker == node || node == facts.cluster + "/controller") {
        const BrokerSettingsPtr own = settings.of(broker);
        if (!own || (shared && *shared != *own)) {
          return nullptr;
        }
        shared = own;
      }
    }
    return shared;
  }

  void judge_call(const CallRecord& call, int status, std::string_view body) {
    const std::string& node = call.call.node;
    if (call.settings && brokers.contains(node) && call.settings == settings.of(node)) {
      const MentionReader names = names_at(node, *call.settings, call.sent);
      report(call, Invariant::access, check_call_shown(names, call, status, body));
      if (!topology.brokers.at(node).has_pinots_habits) {
        report(call, Invariant::endpoints, endpoints.on_reply(call, status, body, tell_time()));
        report(call, Invariant::endpoints, check_debug_reply(names, records, call, status, body));
      }
    }
    if (call.gets("queries") && status == 200) {
      report(call, Invariant::access, check_listing(topology, queries, cancels, call, body));
    }
  }

  void begin_query(const std::string& broker, const Event& event) {
    const std::string id = std::to_string(*event.query_id);
    const auto found = queries.find(event.tag);
    BrokerRecord& watched = brokers.at(broker);
    Arrival& arrival = watched.arrivals.emplace_back(
        Arrival{.began = tell_time(), .exchanges = &wire.exchanges(broker, id)});
    watched.running[id] = {found == queries.end() ? "" : found->first, &arrival};
    if (found != queries.end()) {
      QueryRecord& query = found->second;
      query.broker = broker;
      query.id = id;
      query.intent = read_intent(query.question, topology.brokers.at(broker));
      query.exchanges = &wire.exchanges(broker, id);
      query.began = tell_time();
      query.paused_before = watched.paused_until(query.began);
      query.ended = never;
      apply_settings(query);
      query.broker_started = watched.started;
      query.running_before = watched.running.size() - 1;
      arrival.query = &query;
      query.claims = {};
      cancels.on_begin(found->first);
    }
  }

  /// The checks that need no answer, since a client may hang up and a broker may crash.
  void end_query(const BrokerRecord::Running& running) {
    const std::string& tag = running.tag;
    running.arrival->ended = tell_time();
    if (tag.empty()) {
      return;
    }
    QueryRecord& query = queries.at(tag);
    const Instant now = tell_time();
    query.ended = now;
    query.heard = brokers.at(query.broker).heard;
    const BrokerFacts& facts = topology.brokers.at(query.broker);
    const Duration paused = brokers.at(query.broker).paused_until(now) - query.paused_before;
    report(tag, Invariant::deadline,
           check_deadline(history, facts, query.intent, now - query.began - paused));
    report(tag, Invariant::isolation, check_isolation(history, facts, query));
    report(tag, Invariant::access, check_query_admitted(query));
    report(tag, Invariant::quota, quotas.on_end(query));
    cancels.on_end(tag);
    effects.on_end(query);
    abandoned_until = std::max(abandoned_until, end_of_abandoned_work(topology, *query.exchanges));
  }

  void report(const std::optional<CancellationCheck::Breach>& breach) {
    if (breach) {
      report(breach->tag, Invariant::cancellation, breach->summary);
    }
  }

  void end_all_queries(BrokerRecord& broker) {
    for (const auto& [id, running] : std::exchange(broker.running, {})) {
      end_query(running);
    }
  }

  void judge(const std::string& tag, const BrokerResponse& response, bool is_flagged) {
    const QueryRecord& query = queries.at(tag);
    const BrokerFacts& facts = topology.brokers.at(query.broker);
    const Instant oldest =
        query.is_recovery ? query.began - settled_staleness
                          : faults.oldest_moment(query.broker, facts.session_timeout, query.began);
    const std::string no_model;
    const bool is_unlike_model =
        query.is_recovery && overrides_counts(history, facts, query.intent);
    const AnswerCase answer{.history = history,
                            .faults = faults,
                            .broker = query.broker,
                            .facts = facts,
                            .intent = query.intent,
                            .model = is_unlike_model ? no_model : query.question.model,
                            .exchanges = *query.exchanges,
                            .response = response,
                            .is_flagged = is_flagged,
                            .began = query.began,
                            .window = {oldest, std::min(query.ended, tell_time())}};
    if (report(tag, Invariant::complete_or_flagged, check_flag(answer), &response) ||
        (query.is_recovery &&
         report(tag, Invariant::recovery, check_recovered(answer), &response))) {
      counts.skip(SkipReason::violation);
      return;
    }
    report(tag, Invariant::cancellation, cancels.on_answer(tag, response), &response);
    report(tag, Invariant::access, cancels.check_canceller(tag, response), &response);
    if (!facts.has_pinots_habits) {
      report(tag, Invariant::settings, effects.on_answer(answer, query), &response);
    }
    if (std::optional<Finding> finding =
            response.rows && std::ranges::any_of(query.tables, &TableMention::is_system_table)
                ? check_system_answer(answer, query, records, reference, counts)
                : check_content(answer, query.claims, reference, counts)) {
      report(tag, *std::move(finding), &response);
    } else {
      report(tag, Invariant::complete_or_flagged, check_contact(answer, query), &response);
    }
  }

  /// The checks that an answer is no worse and no later than it had to be. Pinot's broker promises
  /// neither, so under its habits the causes are only recorded.
  void judge_shortfall(const std::string& tag, const BrokerResponse& response) {
    QueryRecord& query = queries.at(tag);
    if (query.ended == never) {
      return;
    }
    query.is_throttled =
        std::ranges::count(response.errors, ErrorCode::too_many_requests, &QueryError::code) > 0;
    const Circumstances run(topology, history, troubles, brokers.at(query.broker), query, response);
    Reasons reasons = find_reasons(run);
    query.causes = std::move(reasons.causes);
    const bool is_known_wrong = !violations.empty() && violations.back().tag == tag;
    if (!run.facts.has_pinots_habits && !is_known_wrong &&
        !report(tag, Invariant::flagged_for_a_reason, reasons.violation, &response) &&
        !report(tag, Invariant::available, check_available(run, wire, query.causes), &response)) {
      report(tag, Invariant::available, check_turns(run, records), &response);
    }
  }

  void report_leftovers(const std::vector<Leftover>& leftovers, std::string summary) {
    if (std::vector<std::string> evidence = describe_leaks(leftovers); !evidence.empty()) {
      violations.push_back(
          {Invariant::no_leak, tell_time(), "", std::move(summary), std::move(evidence)});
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
  if (data != nullptr && path.starts_with("LIVEINSTANCES/")) {
    state_->troubles.on_ready(
        state_->topology.server_node(std::string(cluster), path.substr(path.find('/') + 1)),
        state_->time_of_record());
  }
  state_->cancels.on_znode(path, state_->time_of_record());
  state_->records.on_znode(cluster, path, data, state_->time_of_record());
  state_->settings.on_znode(cluster, path, data, state_->time_of_record());
}

void Checker::on_planted(std::string_view cluster, std::string_view path) {
  state_->history[std::string(cluster)].on_planted(path.substr(path.starts_with('/') ? 1 : 0));
}

void Checker::on_segment(SegmentCopy copy) {
  TableHistory& table = state_->history[copy.cluster].table(copy.table);
  table.add_copy(std::move(copy), state_->tell_time());
}

void Checker::on_faults(std::vector<FaultEffect> in_force) {
  if (!in_force.empty()) {
    state_->effects.on_trouble();
  }
  state_->records.on_faults(in_force, state_->tell_time());
  state_->troubles.on_faults(in_force, state_->tell_time());
  state_->faults.set(state_->tell_time(), std::move(in_force));
}

void Checker::on_mark(std::string_view node, const Event& event) {
  const EventKind kind = event.kind;
  if (!state_->has_begun && kind == EventKind::node_start) {
    state_->begin();
  }
  if (kind == EventKind::node_crash || kind == EventKind::node_stop || event.is_outage) {
    state_->faults.note_break(state_->tell_time());
    state_->effects.on_trouble();
  }
  state_->records.on_mark(node, event, state_->tell_time());
  state_->troubles.on_mark(node, event, state_->tell_time());
  if (kind == EventKind::node_start && !state_->topology.server_ids.contains(node)) {
    state_->troubles.on_ready(node, state_->tell_time());
  }
  const auto found = state_->brokers.find(node);
  if (found == state_->brokers.end()) {
    state_->report(state_->cancels.on_mark(node, event, state_->tell_time()));
    return;
  }
  state_->settings.on_mark(node, event, state_->tell_time());
  state_->endpoints.on_mark(node, event, state_->tell_time());
  BrokerRecord& broker = found->second;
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
    broker.started = state_->tell_time();
    state_->quotas.on_start(node);
  }
}

void Checker::on_claim(std::string_view node, const Claim& claim) {
  // A query that no step has sent has no record.
  const auto claims_of = [&](std::int64_t query_id) -> QueryClaims* {
    const auto& running = state_->brokers.find(node)->second.running;
    const auto entry = running.find(std::to_string(query_id));
    const auto query = state_->queries.find(entry == running.end() ? "" : entry->second.tag);
    return query == state_->queries.end() ? nullptr : &query->second.claims;
  };
  if (const auto* leaf = std::get_if<LeafClaim>(&claim)) {
    if (QueryClaims* claims = claims_of(leaf->query_id)) {
      claims->leaves.push_back(*leaf);
    }
  } else if (const auto* merge = std::get_if<MergeClaim>(&claim)) {
    if (QueryClaims* claims = claims_of(merge->query_id)) {
      claims->merges.push_back(*merge);
    }
  } else {
    state_->wire.on_scan(std::get<ScanClaim>(claim));
  }
}

void Checker::on_request_bytes(std::uint64_t connection, const std::string& broker,
                               const std::string& server, std::string_view bytes) {
  state_->wire.limit_replies(connection, state_->topology.brokers.at(broker).limits.reply_bytes);
  state_->wire.on_request_bytes(connection, broker, server, bytes, state_->tell_time());
}

void Checker::on_reply_bytes(std::uint64_t connection, std::string_view bytes) {
  state_->wire.on_reply_bytes(connection, bytes, state_->tell_time());
}

void Checker::on_call_bytes(const std::string& broker, const std::string& callee,
                            std::string_view bytes) {
  if (const BrokerSettingsPtr settings = state_->settings.of(broker)) {
    if (auto summary = check_credentials_kept(broker, *settings, callee, bytes)) {
      state_->violations.push_back({Invariant::access, state_->tell_time(), "", *summary});
    }
  }
}

void Checker::on_heard(std::string_view broker, std::string_view cluster) {
  if (const auto found = state_->brokers.find(broker); found != state_->brokers.end()) {
    found->second.heard[std::string(cluster)] = state_->tell_time();
  }
}

void Checker::on_query(const std::string& tag, ClientQuery question) {
  BrokerSettingsPtr settings = state_->settings_behind(question.node);
  state_->queries[tag] = {.question = std::move(question),
                          .is_recovery = state_->is_recovering,
                          .settings = std::move(settings)};
}

void Checker::on_answer(const std::string& tag, int http_status, std::string_view body,
                        const HttpFields* headers) {
  QueryRecord& query = state_->queries.at(tag);
  // A broker that wants a password has recovered as far as anyone can tell.
  query.is_answered = http_status == 401 || http_status == 403;
  const Result<BrokerResponse> response = parse_broker_response(body);
  if (!query.broker.empty()) {
    const BrokerResponse* shown = response && response->request_id ? &*response : nullptr;
    state_->report(tag, Invariant::access,
                   check_query_shown(state_->history, state_->topology.brokers.at(query.broker),
                                     query, http_status, body, shown),
                   shown);
  } else if (query.settings && (http_status == 401 || http_status == 403) &&
             query.settings == state_->settings_behind(query.question.node)) {
    state_->report(
        tag, Invariant::access,
        check_authentication(*query.settings, query.question.authorization, http_status));
  }
  if (!query.broker.empty() && http_status == 200 && !response) {
    state_->report(tag, Invariant::endpoints,
                   "its response cannot be read: " + response.error().message);
  }
  if (query.broker.empty() || !response || (http_status != 200 && !response->request_id)) {
    return;
  }
  query.is_answered = true;
  ++state_->counts.answers;
  if (headers != nullptr && !state_->topology.brokers.at(query.broker).has_pinots_habits) {
    state_->report(
        tag, Invariant::endpoints,
        state_->endpoints.on_answer(query, {http_status, *headers}, *response, state_->tell_time()),
        &*response);
  }
  // Inside a JSON string these quotes would be escaped.
  state_->judge(tag, *response, body.find(R"("partialResult":true)") != std::string_view::npos);
  state_->judge_shortfall(tag, *response);
}

std::size_t Checker::on_call(const ClientCall& call) {
  return state_->cancels.on_call(state_->calls.emplace_back(
      CallRecord{call, state_->tell_time(), state_->settings_behind(call.node)}));
}

void Checker::on_call_answered(std::size_t number, int http_status, std::string_view body) {
  state_->judge_call(state_->calls.at(number), http_status, body);
  state_->report(state_->cancels.on_reply(number, http_status, body, state_->tell_time()));
}

std::vector<ZnodeWrite> Checker::quota_lifts() const { return state_->quotas.lifts(); }

std::vector<RecoveryQuery> Checker::begin_recovery() {
  state_->is_recovering = true;
  return list_recovery_queries(state_->history, state_->topology, state_->settings);
}

void Checker::on_idle(const std::vector<Leftover>& running) {
  for (const auto& [tag, query] : state_->queries) {
    if (query.is_recovery && !query.is_answered) {
      state_->report(tag, Invariant::recovery, "every fault has ended, but it got no answer");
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
  const QueryRecord& query = state_->queries.at(tag);
  if (query.broker.empty()) {
    return {};
  }
  return find_wanted(state_->history, state_->topology.brokers.at(query.broker), query.intent,
                     query.began);
}

const std::vector<Cause>& Checker::causes_of(const std::string& tag) const {
  return state_->queries.at(tag).causes;
}

const std::vector<Violation>& Checker::violations() const { return state_->violations; }

CheckCounts Checker::counts() const { return state_->counts; }

}  // namespace cuvee::sim
