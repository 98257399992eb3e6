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

TEST(StoredSegments, WideAndLongSegmentsGiveBackEachCell) {
  for (const auto& [width, length] : {std::pair(250, 100), std::pair(2, 3001)}) {
    Segment segment;
    for (int index = 0; index < width; ++index) {
      Column column(index % 2 == 0 ? Type::int32 : Type::string);
      for (int row = 0; row < length; ++row) {
        column.append(*parse_value(column.type(), std::to_string(row * width + index)));
      }
      segment.schema.fields.push_back({"c" + std::to_string(index), column.type()});
      segment.rows.add(segment.schema.fields.back().name, std::move(column));
    }
    const StoredSegmentPtr stored =
        *StoredSegment::load(std::make_shared<Database>(), encode_segment(segment), StopFlag());
    std::vector<const StoredSegment::StoredField*> wanted;
    for (const StoredSegment::StoredField& field : stored->fields()) {
      wanted.push_back(&field);
    }
    std::vector<Column> read = *stored->scan(wanted, {}, {0, stored->row_count()}, StopFlag());
    EXPECT_EQ(read.back().integers().back(), length - 1);
    read.pop_back();
    EXPECT_TRUE(read == segment.rows.columns);
  }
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
