#include "sim/check/record/tokens.h"

#include <gtest/gtest.h>

#include <string>

namespace cuvee::sim::check {
namespace {

TEST(SqlTokens, TextThatTheBrokerRefusesUnreadIsNotSplit) {
  const std::string longest = "SELECT 1" + std::string((4 << 20) - 8, 'x');
  EXPECT_EQ(split_sql(longest).size(), 2);
  EXPECT_TRUE(split_sql(longest + "x").empty());
}

}  // namespace
}  // namespace cuvee::sim::check
