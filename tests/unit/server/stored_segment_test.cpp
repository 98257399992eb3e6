#include "fakes/server/stored_segment.h"

#include <gmock/gmock.h>

#include <thread>

#include "fakes/rows/segment.h"

namespace cuvee::fakes {
namespace {

StoredSegmentPtr store_repeats(const std::shared_ptr<ChunkStore>& store, int value,
                               std::size_t rows) {
  const Segment segment{{"t", {{"a", Type::int32}}},
                        {{"a"}, {Column::repeat(Value::int32(value), rows)}}};
  return *StoredSegment::load(store, encode_segment(segment), StopFlag());
}

TEST(StoredSegments, WideAndLongSegmentsGiveBackEachCell) {
  for (const auto& [width, length] : {std::pair(10'000, 3), std::pair(2, 10'001)}) {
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
        *StoredSegment::load(std::make_shared<ChunkStore>(), encode_segment(segment), StopFlag());
    for (std::size_t index = 0; index < stored->fields().size(); ++index) {
      Column column(stored->fields()[index].type);
      for (std::size_t piece = 0; piece < stored->piece_count(); ++piece) {
        column.append_all(*stored->read(stored->fields()[index], piece));
      }
      EXPECT_TRUE(column == segment.rows.columns[index]);
    }
  }
}

TEST(StoredSegments, ThreadsThatLoadScanAndDropInOneDatabaseEachSeeTheirOwnRows) {
  const auto store = std::make_shared<ChunkStore>();
  const auto work = [&store](int value) {
    for (int round = 0; round < 30; ++round) {
      const StoredSegmentPtr stored = store_repeats(store, value, 200);
      EXPECT_TRUE(*stored->read(*stored->find("a"), 0) == Column::repeat(Value::int32(value), 200));
    }
  };
  const std::jthread threads[] = {std::jthread(work, 1), std::jthread(work, 2),
                                  std::jthread(work, 3)};
}

}  // namespace
}  // namespace cuvee::fakes
