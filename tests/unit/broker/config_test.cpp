#include "broker/service/config.h"

#include <gmock/gmock.h>

namespace cuvee {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* basic_auth = "org.apache.pinot.broker.broker.BasicAuthAccessControlFactory";

Result<BrokerConfig> config_with(BrokerProperties properties) {
  properties.emplace("pinot.cluster.name", "paris");
  properties.emplace("pinot.zk.server", "zk:2181");
  return read_broker_config(std::move(properties));
}

std::string config_error(BrokerProperties properties) {
  const Result<BrokerConfig> config = config_with(std::move(properties));
  return config ? "accepted" : config.error().message;
}

TEST(BrokerConfig, RemotesAreReadWithoutWhiteSpaceAndOnce) {
  const auto config =
      config_with({{"pinot.broker.startable.class", std::string(multi_cluster_starter)},
                   {"pinot.remote.cluster.names", "us_1, us-1 ,us_1"},
                   {"pinot.remote.zk.server.us-1", "a:1, b:2"},
                   {"pinot.remote.zk.server.us_1", "c:3"}});
  ASSERT_TRUE(config) << config.error().message;
  ASSERT_EQ(config->remotes.size(), 2U);
  EXPECT_EQ(config->remotes[0].zookeeper, "a:1,b:2");
  EXPECT_EQ(config->remotes[1].zookeeper, "c:3");
}

TEST(BrokerConfig, AClustersKeyForAllRolesFillsInTheBrokers) {
  const auto merged = merge_cluster_config(
      *config_with({{"pinot.broker.query.response.limit", "7"}}),
      {{"pinot.all.timeoutMs", "250"}, {"pinot.all.query.response.limit", "9"}});
  ASSERT_TRUE(merged) << merged.error().message;
  EXPECT_EQ(merged->timeout, 250ms);
  EXPECT_EQ(merged->response_limit, 7);
}

TEST(BrokerConfig, OnlyPinotsOwnQueryRewritersAreTaken) {
  const std::string key = "pinot.broker.query.rewriter.class.names";
  const std::string aliases = "org.apache.pinot.sql.parsers.rewriter.AliasApplier";
  const std::string both = aliases + ",org.apache.pinot.sql.parsers.rewriter.OrdinalsUpdater";
  EXPECT_EQ(config_error({{key, both}}), "accepted");
  EXPECT_THAT(config_error({{key, aliases}}), HasSubstr("lacks OrdinalsUpdater"));
  EXPECT_THAT(config_error({{key, both + ",com.example.Mask"}}), HasSubstr("com.example.Mask"));
}

TEST(BrokerConfig, AnIdOrATagThatIsNoBrokersIsAnError) {
  EXPECT_THAT(config_error({{"pinot.broker.instance.id", "Broker_a/b"}}), HasSubstr("slash"));
  EXPECT_THAT(config_error({{"pinot.broker.instance.tags", "blue_OFFLINE"}}), HasSubstr("_BROKER"));
}

TEST(BrokerConfig, RemoteThatCannotBeFollowedIsAnError) {
  const auto with_remote = [](const std::string& name, const std::string& address) {
    return config_error({{"pinot.broker.startable.class", std::string(multi_cluster_starter)},
                         {"pinot.remote.cluster.names", name},
                         {"pinot.remote.zk.server." + name, address}});
  };
  EXPECT_THAT(with_remote("lima", ""), HasSubstr("expected: pinot.remote.zk.server.lima"));
  EXPECT_THAT(with_remote("lima", "zk:port"), HasSubstr("pinot.remote.zk.server.lima"));
  EXPECT_THAT(with_remote("paris", "zk:2181"), HasSubstr("count twice"));
  EXPECT_THAT(with_remote("a/b", "zk:2181"), HasSubstr("cannot be a cluster's name"));
}

TEST(BrokerConfig, KeysMatchInAnyCaseAndBadValuesNameThem) {
  EXPECT_EQ(config_with({{"PINOT.broker.timeout_ms", " 250 "}})->timeout, 250ms);
  EXPECT_THAT(config_error({{"pinot.broker.timeoutMs", "soon"}}),
              HasSubstr("pinot.broker.timeoutMs must be a whole number"));
  EXPECT_THAT(config_error({{"cuvee.broker.join", "yes"}}), HasSubstr("true or false"));
  EXPECT_THAT(config_error({{"pinot.cluster.name", ""}}), HasSubstr("pinot.cluster.name"));
}

TEST(BrokerConfig, TheFirstListenerIsTheOneThatOthersDial) {
  const std::string key = "pinot.broker.client.access.protocols";
  BrokerProperties properties = {{key, "inner,http"},
                                 {key + ".inner.protocol", "http"},
                                 {key + ".inner.host", "192.0.2.7"},
                                 {key + ".inner.port", "1"},
                                 {key + ".http.port", "2"}};
  EXPECT_EQ(to_string(config_with(properties)->address), "192.0.2.7:1");
  EXPECT_THAT(config_with(properties)->warnings, ElementsAre());
  properties["pinot.broker.client.queryPort"] = "3";
  EXPECT_EQ(to_string(config_with(properties)->address), "localhost:3");
  EXPECT_THAT(config_with(properties)->listeners,
              ElementsAre(Address{"0.0.0.0", 3}, Address{"192.0.2.7", 1}, Address{"0.0.0.0", 2}));

  EXPECT_THAT(config_error({{key, "http"}}), HasSubstr(key + ".http.port must be set"));
  EXPECT_THAT(config_error({{key, "inner"}}), HasSubstr(key + ".inner.protocol must be set"));
  EXPECT_THAT(config_error({{key, "http"}, {key + ".http.protocol", "https"}}),
              HasSubstr(key + ".http.protocol asks for TLS"));
}

TEST(BrokerConfig, IgnoredKeysAreNamedOnceAndWithoutTheirValues) {
  const auto config = config_with({{"pinot.broker.grpc.port", "8010"},
                                   {"cuvee.broker.retrys", "0"},
                                   {"pinot.server.netty.port", "8098"}});
  EXPECT_THAT(config->warnings, ElementsAre("These keys have no effect on this broker: "
                                            "[cuvee.broker.retrys, pinot.broker.grpc.port]"));
}

TEST(BrokerConfig, ProtectionThatIsLackingStopsTheStart) {
  const BrokerProperties wishes{
      {"pinot.broker.tls.keystore.password", "hunter2"},
      {"pinot.broker.nettytls.enabled", "true"},
      {"pinot.broker.client.access.protocols", "http,HTTPS"},
      {"pinot.broker.enable.row.column.level.auth", "true"},
      {"pinot.broker.access.control.class", "org.example.Ldap"},
      {"pinot.broker.access.control.principals", "ann"},
      {"pinot.broker.access.control.principals.ann.orders.rls", "region='EU'"}};
  for (const auto& [key, value] : wishes) {
    EXPECT_THAT(config_error({{key, value}}), HasSubstr(key));
    EXPECT_THAT(config_error({{key, value}}), Not(HasSubstr("hunter2")));
  }
  EXPECT_EQ(config_error({{"pinot.broker.nettytls.enabled", "false"}}), "accepted");
}

TEST(BrokerConfig, ClusterConfigFillsInBelowTheFile) {
  const auto merged = merge_cluster_config(
      *config_with({{"pinot.broker.timeoutms", "100"}}),
      {{"pinot.broker.timeoutMs", "900"}, {"enable.case.insensitive", "false"}});
  EXPECT_EQ(merged->timeout, 100ms);
  EXPECT_FALSE(merged->case_insensitive);
}

TEST(AccessRules, OnlyTheRightPasswordProvesAUser) {
  const auto config = config_with({{"pinot.broker.access.control.class", basic_auth},
                                   {"pinot.broker.access.control.principals", "ann"},
                                   {"pinot.broker.access.control.principals.ann.password", "pw"}});
  ASSERT_TRUE(config) << config.error().message;
  EXPECT_NE(config->access.authenticate("Basic YW5uOnB3"), nullptr);  // ann:pw
  // Nothing, ann:p, ann:pwann:pw, and the right secret under another scheme.
  for (const char* header :
       {"", "Basic ", "Basic YW5uOnA=", "Basic YW5uOnB3YW5uOnB3", "Bearer YW5uOnB3"}) {
    EXPECT_EQ(config->access.authenticate(header), nullptr) << header;
  }
}

TEST(AccessRules, GrantsAreExactAndExclusionsCoverEverySpelling) {
  const Principal granted{
      .name = "ann", .password = "pw", .tables = {"orders"}, .excluded_tables = {}};
  EXPECT_TRUE(granted.may_read("orders"));
  EXPECT_FALSE(granted.may_read("Orders"));
  EXPECT_FALSE(granted.may_read("shop.orders"));
  const Principal barred{
      .name = "bo", .password = "pw", .tables = {}, .excluded_tables = {"default.Pay_OFFLINE"}};
  EXPECT_FALSE(barred.may_read("pay"));
  EXPECT_TRUE(barred.may_read("orders"));
}

}  // namespace
}  // namespace cuvee
