#include <gmock/gmock.h>

#include "../zookeeper/hosted_ensemble.h"
#include "broker/base/json.h"
#include "broker/helix/cluster_paths.h"
#include "broker/helix/record.h"
#include "broker/http/http_client.h"
#include "broker/service/broker.h"
#include "broker/wire/broker_response.h"
#include "sim/kernel/simulation.h"

namespace cuvee {
namespace {

using testing::HasSubstr;

/// A broker before a cluster that has no tables.
class BrokerService : public testing::Test {
 protected:
  void start(const StringMap& cluster_config = {}) {
    const ClusterPaths paths("paris");
    for (const std::string& path : {paths.ideal_state(), paths.external_view(),
                                    paths.live_instance(), paths.instance_config()}) {
      zookeeper_.write(path, "");
    }
    zookeeper_.write(paths.cluster_config(),
                     dump_json({{"id", "paris"}, {"simpleFields", cluster_config}}));
    const auto factory = [this](Runtime& runtime) {
      auto broker =
          make_broker(runtime, *read_broker_config({{"pinot.cluster.name", "paris"},
                                                    {"pinot.zk.server", "zk0"},
                                                    {"pinot.broker.hostname", "broker"},
                                                    {"cuvee.broker.listen.host", "broker"}}));
      broker_ = broker.get();
      return broker;
    };
    ASSERT_TRUE(sim_.add_node("broker", factory).start());
    sim_.run_for(3s);
  }

  HttpResponse call(const std::string& target, HttpFields headers = {}, std::string body = {}) {
    HttpRequest request;
    request.method = body.empty() ? "GET" : "POST";
    request.target = target;
    request.headers = std::move(headers);
    request.body = std::move(body);
    return *sim_.run(http_call(sim_.client(), broker_->address(), request, sim_.now() + 5s));
  }
  HttpResponse post(const Json& body, HttpFields headers = {}) {
    return call("/query/sql", std::move(headers), dump_json(body));
  }

  sim::Simulation sim_;
  HostedEnsemble zookeeper_{sim_, 1};
  Broker* broker_ = nullptr;
};

TEST_F(BrokerService, QueryErrorsAreHttp200UnlessTheClientAsksOtherwise) {
  start();
  EXPECT_EQ(call("/query/sql?sql=SELECT%201").header("X-Pinot-Error-Code"), "-1");
  const Json unknown{{"sql", "SELECT * FROM nowhere"}};
  EXPECT_EQ(post(unknown).status, 200);
  EXPECT_EQ(post(unknown).header("X-Pinot-Error-Code"), "190");
  EXPECT_EQ(post(unknown, {{"Pinot-Use-Http-Status-For-Errors", "true"}}).status, 404);
}

TEST_F(BrokerService, BadRequestsSayWhatIsWrong) {
  start();
  EXPECT_EQ(post({{"query", "SELECT 1"}}).body, "Payload is missing the query string field 'sql'");
  EXPECT_EQ(call("/query/sql", {}, "{\"sql\":").status, 500);
  EXPECT_THAT(post({{"sql", "SELECT 1"}, {"queryOptions", "fast"}}).body, HasSubstr("'fast'"));
  EXPECT_EQ(post({{"sql", "SET timeoutMs=0; SELECT 1"}}).body,
            "timeoutMs must be a number between 1 and 2^63-1, got: 0");
  EXPECT_EQ(post({{"sql", "SET timeoutMs=9223372036854775807; SELECT 1"}}).status, 200);
}

TEST_F(BrokerService, TheShortPathSpeaksTheMultiStageDialect) {
  start();
  EXPECT_THAT(call("/query?sql=SELECT%201").body, HasSubstr(R"("columnNames":["EXPR$0"])"));
}

TEST_F(BrokerService, OptionsComeFromSetThenOptionThenTheRequest) {
  start();
  const auto client_id = [&](const char* sql) {
    const Json body{
        {"sql", sql}, {"queryOptions", ";CLIENTQUERYID=c;groupByMode=sql"}, {"trace", "false"}};
    return parse_broker_response(post(body).body)->client_request_id;
  };
  EXPECT_EQ(client_id("SET clientQueryId='a'; SELECT 1 OPTION(clientQueryId=b)"), "a");
  EXPECT_EQ(client_id("SELECT 1 OPTION(clientQueryId=b)"), "b");
  EXPECT_EQ(client_id("SELECT 1"), "c");
}

TEST_F(BrokerService, AuthenticationFromTheClusterConfigGuardsAllButHealth) {
  const std::string key = "pinot.broker.access.control.";
  start({{key + "class", "org.apache.pinot.broker.broker.BasicAuthAccessControlFactory"},
         {key + "principals", "ann"},
         {key + "principals.ann.password", "pw"},
         {key + "principals.ann.tables", "orders"}});
  const HttpFields ann{{"Authorization", "Basic YW5uOnB3"}};
  EXPECT_EQ(call("/health").status, 200);
  for (const char* target : {"/uptime", "/start-time", "/metrics", "/query/sql?sql=SELECT%201"}) {
    EXPECT_EQ(call(target).status, 401) << target;
    EXPECT_EQ(call(target, ann).status, 200) << target;
  }
  EXPECT_EQ(post({{"sql", "SELECT * FROM orders"}}, ann).status, 200);
  EXPECT_EQ(post({{"sql", "SELECT * FROM pay"}}, ann).status, 403);
  EXPECT_EQ(call("/debug/routingTable/pay", ann).status, 403);
}

TEST_F(BrokerService, ClusterConfigThatAsksForTlsKeepsTheBrokerClosed) {
  start({{"pinot.broker.nettytls.enabled", "true"}});
  EXPECT_FALSE(broker_->is_ready());
  EXPECT_THAT(broker_->failure().value().message, HasSubstr("pinot.broker.nettytls.enabled"));
  EXPECT_EQ(call("/health").status, 503);
  EXPECT_EQ(post({{"sql", "SELECT 1"}}).status, 503);
}

}  // namespace
}  // namespace cuvee
