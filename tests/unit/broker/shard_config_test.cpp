#include <gmock/gmock.h>

#include "broker/service/config.h"

namespace cuvee {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const BrokerProperties paris_alone = {{"pinot.cluster.name", "paris"}, {"pinot.zk.server", "zk:1"}};
const BrokerProperties lima_as_remote = {
    {"pinot.broker.startable.class", std::string(multi_cluster_starter)},
    {"pinot.remote.cluster.names", "lima"},
    {"pinot.remote.zk.server.lima", "zk:2"}};

Result<BrokerConfig> config_of_two_cities(BrokerProperties properties) {
  properties.insert(paris_alone.begin(), paris_alone.end());
  properties.insert(lima_as_remote.begin(), lima_as_remote.end());
  return read_broker_config(std::move(properties));
}

std::string list_error(const std::string& name, const std::string& value) {
  const auto config = config_of_two_cities({{"cuvee.remote_servers." + name, value}});
  return config ? "accepted" : config.error().message;
}

TEST(ShardConfig, ListsKeepTheirOrderWeightsAndSpelling) {
  const auto config = config_of_two_cities(
      {{"cuvee.remote-servers.My_World", " lima : 2, paris"}, {"cuvee.macros.Here_1", "paris"}});
  ASSERT_TRUE(config) << config.error().message;
  EXPECT_THAT(config->shards.lists.at("My_World"), ElementsAre(Shard{"lima", 2}, Shard{"paris"}));
  EXPECT_THAT(config->shards.lists.at("default"), ElementsAre(Shard{"paris"}));
  EXPECT_EQ(config->shards.macros.at("Here_1"), "paris");
  EXPECT_THAT(config->warnings, IsEmpty());
}

TEST(ShardConfig, ABadListStopsTheStartAndIsNamed) {
  EXPECT_THAT(list_error("world", "paris,mars"), HasSubstr("world names 'mars', which is neither"));
  EXPECT_THAT(list_error("world", "lima,lima:2"), HasSubstr("'lima' twice"));
  EXPECT_THAT(list_error("world", " , "), HasSubstr("at least one cluster"));
  for (const char* shard : {"lima:0", "lima:-1", "lima:", "lima:two", "lima:2147483648"}) {
    EXPECT_THAT(list_error("world", shard), HasSubstr("the weight in")) << shard;
  }
  EXPECT_THAT(list_error("world.port", "9000"), HasSubstr("come from each cluster's ZooKeeper"));
}

TEST(ShardConfig, AConnectionSettingStopsTheStartWithoutItsValue) {
  for (const std::string setting : {"user", "password", "secure", "compression"}) {
    for (const std::string scope : {"", "world.", "world.lima."}) {
      EXPECT_THAT(list_error(scope + setting, "hunter2"),
                  AllOf(HasSubstr("asks for '" + setting), Not(HasSubstr("hunter2"))));
    }
  }
}

TEST(ShardConfig, AListMayNameARemoteThatOnlyTheClustersConfigHas) {
  BrokerProperties own = paris_alone;
  own["cuvee.remote_servers.world"] = "lima";
  const Result<BrokerConfig> config = read_broker_config(own);
  ASSERT_TRUE(config) << config.error().message;
  EXPECT_TRUE(merge_cluster_config(*config, lima_as_remote));
  EXPECT_FALSE(merge_cluster_config(*config, {}));
}

}  // namespace
}  // namespace cuvee
