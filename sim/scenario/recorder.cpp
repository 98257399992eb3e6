#include "sim/scenario/recorder.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "sim/scenario/client_answer.h"

namespace cuvee::sim {
namespace {

/// The nodes on which the report draws a fault: both ends of a link, but only the target of an
/// `isolate`.
NodeSet affected_nodes(const ActiveFault& active) {
  NodeSet nodes = active.nodes;
  if (grammar_of(active.fault.kind).site != Site::all_links) {
    nodes.insert(active.peers.begin(), active.peers.end());
  }
  return nodes;
}

bool shows_wrong_answer(const Violation& violation) {
  return violation.invariant == Invariant::complete_or_flagged ||
         violation.invariant == Invariant::counted_once ||
         violation.invariant == Invariant::recovery;
}

}  // namespace

double milliseconds_at(Instant time) {
  return static_cast<double>(time.time_since_epoch() / 1us) / 1000;
}

Json to_json(const Problems& problems) {
  Json list = Json::array();
  for (const Problem& problem : problems) {
    list.push_back({{"summary", problem.summary}, {"details", problem.details}});
  }
  return list;
}

Recorder::Recorder(Federation& federation, const Checker* checker)
    : federation_(federation), checker_(checker) {
  Trace& trace = federation.testbed().trace();
  subscription_ = trace.subscribe(std::bind_front(&Recorder::on_event, this));
  trace.give_notes_to(std::bind_front(&Recorder::on_note, this));
}

Recorder::~Recorder() { federation_.testbed().trace().give_notes_to({}); }

double Recorder::now() const { return milliseconds_at(federation_.testbed().world().now()); }

void Recorder::on_query(const std::string& tag, const QueryStep& query, const Place& place) {
  const std::size_t number = queries_.size() + 1;
  queries_[tag] = {{"tag", tag},
                   {"number", number},
                   {"sql", query.sql},
                   {"at", node_or_first(federation_, query.at, Role::broker)},
                   {"database", query.database},
                   {"options", query.options},
                   {"line", place.line},
                   {"sent", now()},
                   {"kind", "unanswered"},
                   {"errors", Json::array()},
                   {"requests", Json::array()},
                   {"wanted", Json::array()},
                   {"problems", Json::array()},
                   {"violations", Json::array()}};
}

void Recorder::on_answer(const std::string& tag, const HttpResult& reply) {
  const Result<ClientAnswer> answer = answer_in(reply);
  Json& query = queries_.at(tag);
  query.update(page_data_of(answer));
  query["ended"] = now();
  query["kind"] = name_of(kind_of(answer));
  query["pruned"] = answer ? answer->json.value("numSegmentsPrunedByBroker", 0) : 0;
  if (checker_ != nullptr) {
    for (const WantedTable& table : checker_->wanted_by(tag)) {
      query["wanted"].push_back(
          {{"cluster", table.cluster}, {"table", table.table}, {"segments", table.segments}});
    }
  }
}

void Recorder::on_judged(const std::string& tag, const HttpResult& reply,
                         const Expectation& expected, const Problems& problems) {
  Json& query = queries_.at(tag);
  query["problems"] = to_json(problems);
  if (expected.rows && expected.rows->is_array()) {
    query.update(page_data_of(answer_in(reply), &*expected.rows));
  }
}

void Recorder::on_steps_ended() { steps_end_ = now(); }

void Recorder::on_event(const TraceEvent& event) {
  follow_faults();
  const EventKind kind = event.kind;
  const double time = milliseconds_at(event.time);
  if (kind == EventKind::fault_begin || kind == EventKind::fault_end) {
    fault_marked_ = event.time;
  } else if (kind == EventKind::query_begin && queries_.contains(event.tag)) {
    Json& query = queries_.at(event.tag);
    query.update(
        {{"broker", event.node}, {"id", std::to_string(*event.query_id)}, {"began", time}});
    begun_[{event.node, *event.query_id}] = &query;
  } else if (kind == EventKind::query_end || kind == EventKind::query_cancel) {
    if (const auto found = begun_.find({event.node, *event.query_id}); found != begun_.end()) {
      (*found->second)[kind == EventKind::query_end ? "finished" : "cancelled"] = time;
    }
  } else if (const auto found = requests_.find(event.request_id); found != requests_.end()) {
    const auto [query, index] = found->second;
    (*query)["requests"][index]["at_server"][event.verb()] = time;
  }
}

void Recorder::on_note(std::string_view node, const RequestNote& note) {
  const std::string broker(node);
  const std::string id = fmt::format("{}_{}", federation_.instance_id(broker), note.request_id);
  Json details = *parse_json(note.details);
  if (note.stage == RequestNote::Stage::asked) {
    if (const auto query = begun_.find({broker, note.query_id}); query != begun_.end()) {
      details.update({{"node", server_node(details["cluster"], details["server"])},
                      {"sent", now()},
                      {"at_server", Json::object()}});
      Json& requests = (*query->second)["requests"];
      requests_[id] = {query->second, requests.size()};
      requests.push_back(std::move(details));
    }
  } else if (const auto found = requests_.find(id); found != requests_.end()) {
    const auto [query, index] = found->second;
    details.update(note.stage == RequestNote::Stage::ended ? Json{{"ended", now()}}
                                                           : Json{{"counted", true}});
    (*query)["requests"][index].update(details);
  }
}

std::string Recorder::server_node(const std::string& cluster, const std::string& id) const {
  for (const Roster::Member& member : federation_.roster().members()) {
    if (member.role == Role::server && member.cluster == cluster &&
        federation_.instance_id(member.name) == id) {
      return member.name;
    }
  }
  return group_name(cluster, Role::server);
}

/// The faults in force change just after a fault's mark, or when one with `times` is used up.
void Recorder::follow_faults() {
  std::set<std::pair<std::uint64_t, std::string>> affected;
  for (const ActiveFault& active : federation_.injector().in_force()) {
    if (!faults_.contains(active.id)) {
      faults_[active.id] = {
          {"text", to_string(active.fault)}, {"from", milliseconds_at(fault_marked_)},
          {"target", active.nodes},          {"peers", active.peers},
          {"nodes", affected_nodes(active)}, {"until", Json::object()}};
    }
    const bool is_spent = federation_.is_spent(active);
    for (const std::string& node : affected_nodes(active)) {
      affected.emplace(active.id, node);
      if (is_spent) {
        faults_[active.id]["until"].emplace(node, now());
      }
    }
  }
  for (const auto& entry : std::exchange(affected_, affected)) {
    if (!affected_.contains(entry)) {
      faults_[entry.first]["until"].emplace(entry.second, milliseconds_at(fault_marked_));
    }
  }
}

Json Recorder::finish() && {
  follow_faults();
  Json run = {{"end", now()}, {"steps_end", steps_end_}, {"is_live", federation_.is_live()}};
  for (const char* list : {"nodes", "faults", "queries", "events"}) {
    run[list] = Json::array();
  }
  for (const Roster::Member& member : federation_.roster().members()) {
    run["nodes"].push_back(member.name);
    if (member.role == Role::broker) {
      run["fails_as_pinot"] = federation_.broker_config(member.name).policy == Policy::pinot;
    }
  }
  std::ranges::copy(federation_.roster().far_ends(), std::back_inserter(run["nodes"]));
  for (auto& [id, fault] : faults_) {
    run["faults"].push_back(std::move(fault));
  }
  for (const Violation& violation :
       checker_ != nullptr ? checker_->violations() : std::vector<Violation>()) {
    if (const auto found = queries_.find(violation.tag); found != queries_.end()) {
      Json& query = found->second;
      query["violations"].push_back({{"invariant", name_of(violation.invariant)},
                                     {"summary", violation.summary},
                                     {"details", violation.evidence}});
      if (query["kind"] == name_of(AnswerKind::complete) && shows_wrong_answer(violation)) {
        query["kind"] = name_of(AnswerKind::silent);
      }
    }
  }
  for (auto& [tag, query] : queries_) {
    const std::size_t index = query["number"].get<std::size_t>() - 1;
    run["queries"][index] = std::move(query);
  }
  for (const TraceEvent& event : federation_.testbed().trace().events()) {
    run["events"].push_back(
        {milliseconds_at(event.time), event.node, event_name(event.kind), detail_of(event)});
  }
  return run;
}

}  // namespace cuvee::sim
