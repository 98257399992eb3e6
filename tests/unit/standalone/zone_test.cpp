#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>

#include "broker/standalone/start_settings.h"

namespace cuvee {
namespace {

/// How a broker that starts with these variables and overrides writes noon of 1 July 2024, UTC.
std::string summer_noon(const std::map<std::string, std::string>& variables,
                        std::vector<std::string> overrides = {}) {
  const Result<BrokerConfig> config = config_for_start(
      {.overrides = std::move(overrides)},
      {.read_file = [](const std::string&) -> Result<std::string> { return invalid("no file"); },
       .variable =
           [&](const std::string& name) {
             return variables.contains(name) ? std::optional(variables.at(name)) : std::nullopt;
           },
       .machine = {"192.0.2.7", [] { return "pod.example"; }}});
  return config ? config->zone.format(1'719'835'200'000) : config.error().message;
}

TEST(BrokerZone, ComesFromThePropertyThenJavaOptsThenTz) {
  EXPECT_EQ(summer_noon({}), "2024-07-01 12:00:00.0");
  EXPECT_EQ(summer_noon({{"TZ", "Asia/Tokyo"}}), "2024-07-01 21:00:00.0");
  EXPECT_EQ(summer_noon({{"TZ", ":/usr/share/zoneinfo/Europe/Paris"}}), "2024-07-01 14:00:00.0");
  EXPECT_EQ(summer_noon({{"TZ", "Asia/Tokyo"}, {"JAVA_OPTS", "-Xmx1G -Duser.timezone=PST -ea"}}),
            "2024-07-01 05:00:00.0");
  EXPECT_EQ(summer_noon({{"TZ", "nowhere"}}, {"user.timezone=GMT+05:30"}), "2024-07-01 17:30:00.0");
}

TEST(BrokerZone, ANameThatAJvmWouldTakeForUtcStopsTheStart) {
  EXPECT_THAT(summer_noon({{"TZ", "Asia/Tokio"}}), testing::HasSubstr("TZ: unknown time zone"));
  EXPECT_THAT(summer_noon({}, {"user.timezone=+09:00"}),
              testing::HasSubstr("user.timezone: unknown time zone '+09:00'"));
}

}  // namespace
}  // namespace cuvee
