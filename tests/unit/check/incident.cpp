#include "incident.h"

#include <functional>
#include <map>

#include "broker/helix/pinot_version.h"
#include "broker/wire/request.h"

namespace cuvee::sim {
namespace {

constexpr const char* incident_broker = "east/broker1";

}  // namespace

Incident::Incident() {
  for (std::size_t index = 0; index < std::size(invariant_names); ++index) {
    ignored.insert(static_cast<Invariant>(index));
  }
  ignored.erase(Invariant::flagged_for_a_reason);
  ignored.erase(Invariant::available);
  set_stopping("server1", false);
  set_stopping("server2", false);
  set_replicas("east/e_OFFLINE", "e_0", 2);
  wait(10s);
}

void Incident::strike(Symptom symptom, const std::string& node, const std::string& peer, int code) {
  checker.on_faults({{.nodes = {node},
                      .peers = peer.empty() ? std::vector<std::string>() : std::vector{peer},
                      .symptom = symptom,
                      .code = code,
                      .text = "the fault"}});
}

void Incident::set_stopping(const std::string& server, bool is_stopping) {
  InstanceConfig config{
      .id = server, .address = {server, 8098}, .shutdown_in_progress = is_stopping};
  config.rest.simple_fields[pinot_version_key] = "1.5.1";
  write("east", "CONFIGS/PARTICIPANT/" + server, config.to_record());
}

BrokerResponse Incident::answer_from(std::int64_t query_id, std::int64_t request_id) {
  const Expression filter = Expression::call(
      Op::less, {Expression::identifier("n"), Expression::literal(Value::int32(3))});
  checker.on_claim(incident_broker,
                   LeafClaim{query_id, 0, "e", {{"east", "e_OFFLINE", filter, {"e_1"}}}});
  checker.on_claim(incident_broker, MergeClaim{query_id, 0, request_id});
  BrokerResponse response{.rows = Batch{{"sum(n)"}, {Column::of_integers(Type::int64, {3})}}};
  response.statistics.segments_queried = 1;
  response.statistics.total_docs = 2;
  response.statistics.segments_pruned_by_broker = 1;
  return response;
}

std::string Incident::play(const Outcome& outcome) {
  const std::int64_t id = ++last_id_;
  last_tag_ = "incident" + std::to_string(id);
  checker.on_query(last_tag_, outcome.question);
  checker.on_mark(incident_broker,
                  {.kind = EventKind::query_begin, .query_id = id, .tag = last_tag_});

  std::multimap<Duration, std::function<void()>> events;
  std::int64_t merged = 0;
  for (const Request& asked : outcome.requests) {
    const InstanceRequest request{
        .request_id = ++last_id_,
        .query = {.table = "e_OFFLINE",
                  .select = {Expression::identifier("n")},
                  .options = {{"cuveeQueryId", std::to_string(id)},
                              {"timeoutMs", std::to_string(to_milliseconds(10s - asked.sent))}}},
        .segments = {asked.segment}};
    const auto connection = static_cast<std::uint64_t>(request.request_id);
    events.emplace(asked.sent, [=, this] {
      checker.on_request_bytes(connection, incident_broker, "east/" + asked.server,
                               story_frame(encode_request(request)));
      checker.on_claim("east/" + asked.server,
                       scan_of({"east/e_OFFLINE", {asked.segment}}, request.request_id));
    });
    DataTable reply;
    reply.metadata.numbers = {{MetadataKey::request_id, request.request_id},
                              {MetadataKey::segments_queried, 1},
                              {MetadataKey::total_docs, 2}};
    if (asked.error) {
      reply.errors = {*asked.error};
    } else {
      reply.rows = Batch{{"n"}, {Column(Type::int64)}};
      merged = asked.answered ? request.request_id : merged;
    }
    if (asked.answered) {
      events.emplace(*asked.answered, [=, this] {
        checker.on_reply_bytes(connection, story_frame(*encode_data_table(reply)));
      });
    }
  }
  const Instant began = now;
  for (const auto& [time, happen] : events) {
    now = began + time;
    happen();
  }
  now = began + outcome.takes;
  BrokerResponse response =
      outcome.errors.empty() ? answer_from(id, merged) : BrokerResponse{.errors = outcome.errors};
  response.request_id = std::to_string(id);
  checker.on_mark(incident_broker, {.kind = EventKind::query_end, .query_id = id});
  checker.on_answer(last_tag_, 200, to_json_text(response));
  wait(10ms);
  return verdict();
}

QueryError no_response_from(const std::string& labels) {
  return {ErrorCode::server_not_responding, "1 servers [" + labels + "] not responded"};
}

}  // namespace cuvee::sim
