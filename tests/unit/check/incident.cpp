#include "incident.h"

#include <functional>
#include <map>

#include "broker/helix/pinot_version.h"
#include "broker/wire/request.h"

namespace cuvee::sim {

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

std::string Incident::play(const Outcome& outcome) {
  const std::string broker = "east/broker1";
  const std::int64_t id = ++last_id_;
  last_tag_ = "incident" + std::to_string(id);
  checker.on_query(last_tag_, outcome.question);
  checker.on_mark(broker, {.kind = EventKind::query_begin, .query_id = id, .tag = last_tag_});

  std::multimap<Duration, std::function<void()>> events;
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
      checker.on_request_bytes(connection, broker, "east/" + asked.server,
                               story_frame(encode_request(request)));
    });
    DataTable reply;
    reply.metadata.numbers = {{MetadataKey::request_id, request.request_id},
                              {MetadataKey::segments_queried, 1}};
    if (asked.error) {
      reply.errors = {*asked.error};
    } else {
      reply.rows = Batch{{"n"}, {Column(Type::int64)}};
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
  checker.on_mark(broker, {.kind = EventKind::query_end, .query_id = id});
  checker.on_answer(last_tag_, 200,
                    to_json_text({.errors = outcome.errors, .request_id = std::to_string(id)}));
  wait(10ms);
  return verdict();
}

QueryError no_response_from(const std::string& labels) {
  return {ErrorCode::server_not_responding, "1 servers [" + labels + "] not responded"};
}

}  // namespace cuvee::sim
