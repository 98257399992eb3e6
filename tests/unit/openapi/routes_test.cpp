#include <gmock/gmock.h>

#include <set>

#include "broker/base/text.h"
#include "broker/service/endpoints.h"
#include "fakes/controller/rest.h"
#include "sim/federation/loading.h"
#include "sim/kernel/simulation.h"
#include "sim/serve/control_server.h"
#include "sim/serve/description.h"
#include "sim/serve/sample.h"

namespace cuvee::sim {
namespace {

using Calls = std::set<std::string>;

class OpenApi : public ::testing::Test {
 protected:
  static Calls routed_by(const HttpRouter& router) {
    Calls calls;
    for (const HttpRouter::Route& route : router.routes()) {
      calls.insert(route.method + " " + route.pattern);
    }
    return calls;
  }

  Calls described_for(const std::string& node) {
    Calls calls;
    for (const auto& [path, item] : description["paths"].items()) {
      const bool is_served = std::ranges::any_of(
          item["servers"], [&](const Json& server) { return server["description"] == node; });
      for (const auto& [method, operation] : item.items()) {
        if (is_served && operation.contains("responses")) {
          calls.insert(to_upper(method) + " " + path);
        }
      }
    }
    return calls;
  }

  [[nodiscard]] const Json& resolved(const Json& value) const {
    return value.contains("$ref")
               ? description.at(Json::json_pointer(value["$ref"].get<std::string>().substr(1)))
               : value;
  }

  Simulation simulation;
  ServeSettings settings{.scenario = *read_scenario(sample_federation, "sample"),
                         .control = {"control", 1}};
  Json description = describe_api(settings, false);
};

TEST_F(OpenApi, HasExactlyTheBrokersRoutes) {
  const Clusters clusters(simulation.client(), *read_broker_config({{"pinot.cluster.name", "east"},
                                                                    {"pinot.zk.server", "zk"}}));
  const Endpoints endpoints(simulation.client(), clusters);
  EXPECT_THAT(described_for("west/broker1"), testing::ContainerEq(routed_by(endpoints.router())));
}

TEST_F(OpenApi, HasExactlyTheControllersRoutes) {
  Runtime& runtime = simulation.client();
  ZkSession session(runtime, {.address = {.servers = {{"zk", 2181}}}});
  const fakes::ControllerSettings controller;
  fakes::ControllerDisk disk;
  fakes::ControllerContext context{runtime, controller, ClusterPaths("east"),
                                   session, disk,       Random(0)};
  fakes::RestApi rest(context);
  Calls routed = routed_by(rest.router());
  routed.insert("GET /health");  // The program adds it, since only that knows when it is ready.
  EXPECT_THAT(described_for("west/controller"), testing::ContainerEq(routed));
}

TEST_F(OpenApi, HasExactlyTheControlRoutes) {
  const ControlServer server(simulation.world(), settings, {});
  EXPECT_THAT(described_for("control"), testing::ContainerEq(routed_by(server.router())));
}

TEST_F(OpenApi, EachOperationDeclaresTheVariablesOfItsPath) {
  for (const auto& [path, item] : description["paths"].items()) {
    std::vector<std::string> variables = split(path, '/');
    std::erase_if(variables, [](const std::string& part) { return !part.starts_with('{'); });
    for (const auto& [method, operation] : item.items()) {
      if (!operation.contains("responses")) {
        continue;
      }
      std::vector<std::string> declared;
      for (const Json* holder : {&item, &operation}) {
        for (const Json& parameter : holder->value("parameters", Json::array())) {
          if (resolved(parameter)["in"] == "path") {
            declared.push_back("{" + resolved(parameter)["name"].get<std::string>() + "}");
          }
        }
      }
      EXPECT_THAT(declared, testing::UnorderedElementsAreArray(variables)) << method << path;
    }
  }
}

TEST_F(OpenApi, EveryReferenceLeadsSomewhere) {
  std::size_t references = 0;
  const Json flat = description.flatten();
  for (const auto& [place, value] : flat.items()) {
    if (place.ends_with("/$ref")) {
      ++references;
      EXPECT_TRUE(description.contains(Json::json_pointer(value.get<std::string>().substr(1))))
          << place;
    }
  }
  EXPECT_GT(references, 100);
}

}  // namespace
}  // namespace cuvee::sim
