#include "server_bench.h"

#include <utility>

#include "broker/helix/instance.h"
#include "broker/helix/segment_metadata.h"
#include "broker/http/http_client.h"
#include "broker/http/http_server.h"
#include "fakes/rows/row_file.h"

namespace cuvee::fakes {

namespace {

class BlobStore final : public Program {
 public:
  BlobStore(Runtime& runtime, const std::map<std::string, std::string>& blobs)
      : blobs_(blobs),
        http_(runtime, [this](HttpRequest request) { return serve(request.target); }) {}

  Status start() override { return http_.listen({"store", 9000}); }
  [[nodiscard]] bool is_ready() const override { return true; }
  Task<> drain() override { co_return; }

 private:
  Task<HttpResponse> serve(std::string path) {
    co_return blobs_.contains(path) ? text_response(200, blobs_.at(path)) : text_response(404, "");
  }

  const std::map<std::string, std::string>& blobs_;
  HttpServer http_;
};

}  // namespace

ServerBench::ServerBench(std::map<std::string, std::string> config) {
  const ServerSettings settings{
      "east", {{"zk", 2181}}, {"localhost", 8098}, 8097, std::move(config)};
  simulation.add_node("localhost", [this, settings](Runtime& runtime) {
    return make_server(runtime, settings, disk, knobs);
  });
  EXPECT_TRUE(simulation
                  .add_node("zk",
                            [this](Runtime& runtime) {
                              return ensemble.make_member(runtime, 0, {"zk", 2181});
                            })
                  .start());
  EXPECT_TRUE(simulation
                  .add_node("store",
                            [this](Runtime& runtime) {
                              return std::make_unique<BlobStore>(runtime, blobs);
                            })
                  .start());
}

void ServerBench::publish(const SegmentKey& key, const Segment& segment) {
  const std::string path = "/segments/" + key.table + "/" + key.segment;
  blobs[path] = encode_segment(segment);
  const SegmentMetadata metadata{.name = key.segment,
                                 .crc = segment_crc(blobs[path]),
                                 .download_url = "http://store:9000" + path};
  EXPECT_TRUE(
      ensemble.put(paths.segment(key.table, key.segment), encode_record(metadata.to_record())));
  ideal_states_.try_emplace(key.table, ResourceState::create(key.table, 1));
  ideal_states_[key.table].partitions[key.segment][id] = ReplicaState::online;
  write_ideal_state(key.table);
}

void ServerBench::unassign(const SegmentKey& key) {
  ideal_states_[key.table].partitions.erase(key.segment);
  write_ideal_state(key.table);
  ensemble.remove(paths.segment(key.table, key.segment));
}

void ServerBench::set_enabled(const std::string& table, bool enabled) {
  ideal_states_[table].enabled = enabled;
  write_ideal_state(table);
}

void ServerBench::write_ideal_state(const std::string& table) {
  EXPECT_TRUE(
      ensemble.put(paths.ideal_state(table), encode_record(ideal_states_[table].to_record())));
}

void ServerBench::start() {
  hang_up();
  ASSERT_TRUE(node().start());
  ASSERT_TRUE(simulation.run_until([this] { return server().is_ready(); }, 1s));
  simulation.run_for(1s);
}

NameMap<ReplicaState> ServerBench::current_states(const std::string& table) const {
  const auto live = decode_as<LiveInstance>(ensemble.get(paths.live_instance(id)).value_or(""));
  const auto bytes =
      live ? ensemble.get(paths.current_state(id, live->session, table)) : std::nullopt;
  return bytes ? decode_as<CurrentState>(*bytes)->partitions : NameMap<ReplicaState>();
}

void ServerBench::send(std::string_view frame) {
  if (!stream_) {
    stream_ = *simulation.run(simulation.client().connect({"localhost", 8098}, never));
  }
  stream_->write_frame(frame);
}

std::optional<std::string> ServerBench::receive() {
  const Result<std::string> frame =
      simulation.run(stream_->read_frame(data_table_bytes_max, simulation.now() + 1min));
  return frame ? std::optional(*frame) : std::nullopt;
}

DataTable ServerBench::ask(const InstanceRequest& request) {
  send(encode_request(request));
  const Result<DataTable> reply = decode_data_table(receive().value_or(""));
  EXPECT_TRUE(reply) << reply.error().message;
  return reply ? *reply : DataTable();
}

HttpResponse ServerBench::admin(const std::string& method, const std::string& target) {
  return *simulation.run(
      http_call(simulation.client(), {"localhost", 8097}, {method, target}, never));
}

Segment small_segment(std::string_view rows) {
  const Schema schema{"t", {{"id", Type::int32}, {"s", Type::string}}};
  return {schema, *read_row_file(rows, schema)};
}

InstanceRequest request_for(std::vector<Expression> select, std::vector<std::string> segments) {
  return {.request_id = 1,
          .query = {.table = "t_OFFLINE", .select = std::move(select)},
          .segments = std::move(segments),
          .broker_id = "Broker_b_8099"};
}

std::string summary(const DataTable& reply) {
  std::string text;
  for (const QueryError& error : reply.errors) {
    text += " !" + std::to_string(to_number(error.code));
  }
  for (std::size_t row = 0; reply.rows && row < reply.rows->row_count(); ++row) {
    char gap = ' ';
    for (const Value& value : reply.rows->row(row)) {
      text += std::exchange(gap, ',') + to_string(value);
    }
  }
  return text.erase(0, 1);
}

}  // namespace cuvee::fakes
