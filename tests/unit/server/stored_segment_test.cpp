#include "fakes/server/stored_segment.h"

#include <gmock/gmock.h>

#include <thread>

#include "broker/protocol/segment.h"

namespace cuvee::fakes {
namespace {

StoredSegmentPtr store_repeats(const std::shared_ptr<Database>& database, int value,
                               std::size_t rows) {
  const Segment segment{{"t", {{"a", Type::int32}}},
                        {{"a"}, {Column::repeat(Value::int32(value), rows)}}};
  return *StoredSegment::load(database, encode_segment(segment), StopFlag());
}

TEST(StoredSegments, AScanInsideSqliteEndsWhenItsFlagIsRaised) {
  const StoredSegmentPtr stored = store_repeats(std::make_shared<Database>(), 1, 10'000);
  StopFlag stop = true;
  EXPECT_EQ(stored->scan({}, {}, {0, 10'000}, stop).error().kind, Failure::cancelled);
  stop = false;
  EXPECT_EQ(stored->scan({}, {}, {0, 10'000}, stop)->back().size(), 10'000);
}

TEST(StoredSegments, ThreadsThatLoadScanAndDropInOneDatabaseEachSeeTheirOwnRows) {
  const auto database = std::make_shared<Database>();
  const auto work = [&database](int value) {
    for (int round = 0; round < 30; ++round) {
      const StoredSegmentPtr stored = store_repeats(database, value, 200);
      const StoredSegment::StoredField* wanted[] = {stored->find("a")};
      EXPECT_TRUE(stored->scan(wanted, {}, {0, 200}, StopFlag())->front() ==
                  Column::repeat(Value::int32(value), 200));
    }
  };
  const std::jthread threads[] = {std::jthread(work, 1), std::jthread(work, 2),
                                  std::jthread(work, 3)};
}

}  // namespace
}  // namespace cuvee::fakes
