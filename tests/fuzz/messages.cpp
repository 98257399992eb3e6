#include "broker/data/schema.h"
#include "broker/helix/instance.h"
#include "broker/helix/logical_table.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/segment_metadata.h"
#include "broker/helix/table_config.h"
#include "broker/http/http.h"
#include "broker/zookeeper/zookeeper_wire.h"
#include "tests/fuzz/fuzzers.h"

// ZooKeeper's packets, the records that they carry, and those parts of HTTP that Beast leaves to
// us.

namespace cuvee::fuzz {
namespace {

std::vector<ZkRequest> zookeeper_requests() {
  const std::vector<ZkRequest> writes = {
      {.op = ZkOp::create, .path = "/east/LIVEINSTANCES/a", .data = "{}", .ephemeral = true},
      {.op = ZkOp::set, .path = "/east/IDEALSTATES/t", .data = "{}", .version = 3},
      {.op = ZkOp::remove, .path = "/east/a"},
      {.op = ZkOp::check, .path = "/east", .version = 1}};
  std::vector<ZkRequest> requests = writes;
  requests.push_back({.op = ZkOp::multi, .steps = writes});
  for (const ZkOp op : {ZkOp::exists, ZkOp::get, ZkOp::children, ZkOp::sync}) {
    requests.push_back({.op = op, .path = "/east/EXTERNALVIEW", .watch = true});
  }
  return requests;
}

template <class... Model>
void read_as_each(const Record& record) {
  const auto write_back = [](const auto& model) {
    if (model) {
      std::ignore = model->to_record();
    }
  };
  (write_back(Model::from_record(record)), ...);
}

}  // namespace

Inputs zookeeper_seeds() {
  Inputs seeds = {encode_zk_handshake({.timeout_ms = 30'000}, ZkSide::client),
                  encode_zk_handshake({.timeout_ms = 30'000, .session_id = 7}, ZkSide::server),
                  encode_zk_set_watches({{"/a"}, {"/b"}, {"/c", "/d"}}, 9),
                  encode_zk_event({.kind = ZkEvent::Kind::created, .path = "/east"})};
  for (const ZkRequest& request : zookeeper_requests()) {
    const ZkReply reply{.path = request.path,
                        .data = "{}",
                        .children = {"a", "b"},
                        .steps = std::vector<ZkReply>(request.steps.size())};
    seeds.push_back(encode_zk_request(1, request));
    seeds.push_back(encode_zk_reply({1, 2}, request, reply));
  }
  return seeds;
}

bool feed_zookeeper(std::string_view bytes) {
  static const std::vector<ZkRequest> requests = zookeeper_requests();
  bool is_accepted = false;
  for (const ZkSide side : {ZkSide::client, ZkSide::server}) {
    if (const std::optional<ZkHandshake> handshake = decode_zk_handshake(bytes, side)) {
      CUVEE_ASSERT(decode_zk_handshake(encode_zk_handshake(*handshake, side), side) == handshake,
                   "a handshake is read as written");
      is_accepted = true;
    }
  }
  for (const ZkRequest& request : requests) {
    is_accepted |= decode_zk_reply(bytes, request.op).has_value();
  }
  is_accepted |= decode_zk_event(bytes).has_value();
  std::ignore = decode_zk_reply_header(bytes);
  return decode_zk_call(bytes) || is_accepted;
}

Inputs helix_seeds() { return files_under("tests/samples/helix"); }

bool feed_helix(std::string_view bytes) {
  const Result<Record> record = decode_record(bytes);
  if (!record) {
    return false;
  }
  CUVEE_ASSERT(*decode_record(encode_record(*record)) == *record, "a record is read as written");
  read_as_each<InstanceConfig, LiveInstance, LogicalTableConfig, ResourceState, CurrentState,
               SegmentMetadata, Lineage, TableConfig, DatabaseConfig>(*record);
  if (const Result<SchemaRecord> stored = SchemaRecord::from_record(*record)) {
    if (const Result<Schema> schema = parse_schema(stored->json)) {
      std::ignore = to_json_text(*schema);
    }
  }
  return true;
}

Inputs http_seeds() {
  HttpRequest upload{.target = "/ingestFromFile?table=a%20b+c&flag&table=%zz"};
  attach_upload(upload, "id,name\r\n1,a\r\n");
  return {upload.target + "\n" + std::string(*upload.header("Content-Type")) + "\n" + upload.body,
          "/query/sql?sql=SELECT+1\napplication/json\n{}"};
}

/// Three parts: the target, the content type and the body.
bool feed_http(std::string_view bytes) {
  const auto take_line = [&bytes] {
    const std::string line(bytes.substr(0, bytes.find('\n')));
    bytes.remove_prefix(std::min(bytes.size(), line.size() + 1));
    return line;
  };
  HttpRequest request{.target = take_line()};
  request.headers = {{"Content-Type", take_line()}};
  request.body = bytes;
  CUVEE_ASSERT(url_decode(url_encode(request.target)) == request.target, "a name survives a URL");
  std::ignore = url_decode(request.path());
  std::ignore = request.parameter("table");
  return uploaded_content(request).has_value();
}

}  // namespace cuvee::fuzz
