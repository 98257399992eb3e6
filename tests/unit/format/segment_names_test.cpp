#include "sim/format/segment_names.h"

#include <gmock/gmock.h>

namespace cuvee::sim {
namespace {

TEST(UsedSegmentNames, AFreshOneFillsTheFirstGapInWhateverOrderTheOthersCame) {
  UsedSegmentNames names("shop.t_OFFLINE", 2);
  for (const char* name : {"t_3", "t_01", "u_1", "t_", "t_5"}) {
    EXPECT_TRUE(names.add(name)) << name;
  }
  EXPECT_FALSE(names.add("t_1"));
  EXPECT_EQ(names.fresh(), "t_2");
  EXPECT_TRUE(names.add("t_2"));
  EXPECT_EQ(names.fresh(), "t_4");
  EXPECT_THAT(names.all(), testing::UnorderedElementsAre("t_0", "t_1", "t_2", "t_3", "t_01", "u_1",
                                                         "t_", "t_5"));
}

}  // namespace
}  // namespace cuvee::sim
