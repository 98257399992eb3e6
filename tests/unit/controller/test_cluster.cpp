#include "test_cluster.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "broker/helix/participant.h"
#include "broker/http/http_client.h"
#include "broker/http/http_server.h"
#include "fakes/controller/assignment.h"
#include "fakes/server/server.h"

namespace cuvee::fakes {
namespace {

Address zookeeper_address() { return {"zk", 2181}; }
Address controller_address() { return {"controller", 9000}; }
Address broker_address() { return {"broker", 8099}; }
Address server_address(int number) { return {fmt::format("server{}", number), 8098}; }
Schema id_schema() { return {.fields = {{.name = "id", .type = Type::int32}}}; }

Batch id_rows(std::vector<std::int64_t> ids) {
  return {{"id"}, {Column::of_integers(Type::int32, std::move(ids))}};
}

class EchoBroker final : public Program {
 public:
  explicit EchoBroker(Runtime& runtime)
      : session_(runtime, {.address = {.servers = {zookeeper_address()}}}),
        participant_(session_, ClusterPaths("east"),
                     InstanceConfig::create(InstanceType::broker, broker_address())),
        http_(runtime, echo) {}

  Status start() override {
    participant_.start();
    return http_.listen(broker_address());
  }
  [[nodiscard]] bool is_ready() const override { return participant_.is_published(); }
  Task<> drain() override { co_await session_.close(); }

 private:
  static Task<HttpResponse> echo(HttpRequest request) {
    const Json account = {{"target", request.target},
                          {"body", request.body},
                          {"database", request.header("database").value_or("")}};
    co_return json_response(200, dump_json(account));
  }

  ZkSession session_;
  Participant participant_;
  HttpServer http_;
};

ResourceState state_at(const ZooKeeperEnsemble& zookeeper, const std::string& path) {
  const auto state = decode_as<ResourceState>(zookeeper.get(path).value_or(""));
  return state ? *state : ResourceState{};
}

}  // namespace

TestCluster::TestCluster(int servers, std::vector<DeclaredTable> tables, std::uint64_t seed)
    : sim(seed) {
  ControllerSettings settings{"east", {zookeeper_address()}, controller_address()};
  DeclaredCluster declared{.tables = std::move(tables)};
  std::map<std::string, std::shared_ptr<ServerDisk>> disks;
  for (int number = 1; number <= servers; ++number) {
    const ServerSettings server{"east", {zookeeper_address()}, server_address(number)};
    const auto server_disk = disks[server_id(number)] = std::make_shared<ServerDisk>();
    settings.servers.push_back(server_id(number));
    declared.instances.push_back(InstanceConfig::create(InstanceType::server, server.address));
    sim.add_node(server.address.host, [server, server_disk](Runtime& runtime) {
      return make_server(runtime, server, server_disk, std::make_shared<ServerKnobs>());
    });
  }
  if (!declared.tables.empty()) {
    const Result<SeededCluster> seeded = seed_cluster(settings, std::move(declared));
    *disk = seeded->disk;
    for (const auto& [path, data] : seeded->znodes) {
      EXPECT_TRUE(zookeeper.put(path, data));
    }
    for (const auto& [key, blob, holders] : seeded->segments) {
      for (const std::string& id : holders) {
        disks[id]->put({key.table, key.segment}, blob);
      }
    }
  }
  sim.add_node("zk", [this](Runtime& runtime) {
    return zookeeper.make_member(runtime, 0, zookeeper_address());
  });
  sim.add_node("controller", [this, settings](Runtime& runtime) {
    return make_controller(runtime, settings, disk);
  });
  sim.add_node("broker", [](Runtime& runtime) { return std::make_unique<EchoBroker>(runtime); });
  sim.links().set_conditions(
      [](const std::string&, const std::string&) { return sim::LinkCondition{.latency = 1ms}; });

  start("zk");
  for (const auto& [name, unused] : sim.nodes()) {
    start(name);
  }
  const auto is_ready = [](const auto& named) { return named.second.program()->is_ready(); };
  EXPECT_TRUE(sim.run_until([&] { return std::ranges::all_of(sim.nodes(), is_ready); }, 5s));
}

DeclaredTable TestCluster::table(const std::string& name, int segments, int replicas) {
  DeclaredTable table{*TableConfig::from_json(TableConfig::minimal_json(name, replicas)),
                      id_schema()};
  for (int index = 0; index < segments; ++index) {
    table.segments.emplace_back(fmt::format("{}_{}", raw_table_name(name), index),
                                id_rows({index}));
  }
  return table;
}

std::string TestCluster::server_id(int number) {
  return instance_id(InstanceType::server, server_address(number));
}

Task<HttpResponse> TestCluster::send(HttpRequest request) {
  auto response =
      co_await http_call(sim.client(), controller_address(), std::move(request), sim.now() + 60s);
  co_return response ? *std::move(response) : HttpResponse{0, {}, response.error().message};
}

HttpResponse TestCluster::call(std::string method, std::string target, std::string body) {
  return sim.run(
      send({.method = std::move(method), .target = std::move(target), .body = std::move(body)}));
}

HttpRequest TestCluster::upload_request(const std::string& table, const std::string& segment,
                                        std::vector<std::int64_t> ids) {
  return {.method = "POST",
          .target = fmt::format("/v2/segments?tableName={}&segmentName={}", url_encode(table),
                                url_encode(segment)),
          .body = encode_segment({id_schema(), id_rows(std::move(ids))})};
}

HttpResponse TestCluster::upload(const std::string& table, const std::string& segment,
                                 std::vector<std::int64_t> ids) {
  return sim.run(send(upload_request(table, segment, std::move(ids))));
}

void TestCluster::start(const std::string& name) { EXPECT_TRUE(node(name).start()) << name; }

ResourceState TestCluster::ideal(const std::string& resource) const {
  return state_at(zookeeper, paths.ideal_state(resource));
}

ResourceState TestCluster::view(const std::string& resource) const {
  return state_at(zookeeper, paths.external_view(resource));
}

bool TestCluster::converges(const std::string& table, Duration limit) {
  for (const Instant deadline = sim.now() + limit; sim.now() < deadline; sim.run_for(50ms)) {
    if (!is_rebalancing(ideal(table)) && view(table).partitions == ideal(table).partitions) {
      return true;
    }
  }
  return false;
}

Replicas online_on(std::initializer_list<int> servers) {
  Replicas replicas;
  for (const int server : servers) {
    replicas[TestCluster::server_id(server)] = ReplicaState::online;
  }
  return replicas;
}

SegmentMetadata metadata_of(const TestCluster& cluster, const std::string& table,
                            const std::string& segment) {
  return *decode_as<SegmentMetadata>(*cluster.zookeeper.get(cluster.paths.segment(table, segment)));
}

Json json_of(const HttpResponse& response) {
  const Result<Json> json = parse_json(response.body);
  return json ? *json : Json(response.body);
}

}  // namespace cuvee::fakes
