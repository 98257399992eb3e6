#include <gmock/gmock.h>

#include <stdexcept>
#include <thread>

#include "both_worlds.h"

namespace cuvee {
namespace {

using testing::ElementsAre;
using Diary = std::vector<std::string>;

CUVEE_IN_BOTH_WORLDS(Tasks);

Task<> note_after(Runtime& runtime, Duration duration, std::string name, Diary& diary) {
  const bool slept = co_await runtime.sleep(duration);
  diary.push_back(slept ? name : name + " cancelled");
}

Task<> parent_of_two(Runtime& runtime, Diary& diary) {
  Scope children(runtime);
  children.spawn(note_after(runtime, 1h, "first", diary));
  children.spawn(note_after(runtime, 1h, "second", diary));
  co_await children.join();
  diary.emplace_back("parent");
}

Task<> note_wake(Signal& signal, Instant deadline, std::vector<Wake>& wakes) {
  wakes.push_back(co_await signal.wait(deadline));
}

TEST_P(Tasks, TimersRingInOrderAndNeverEarly) {
  Diary diary;
  Scope scope(client);
  const Instant start = client.now();
  scope.spawn(note_after(client, 90ms, "late", diary));
  scope.spawn(note_after(client, 1ms, "soon", diary));
  bed.run(scope.join());
  EXPECT_THAT(diary, ElementsAre("soon", "late"));
  EXPECT_GE(client.now() - start, 90ms);
}

TEST_P(Tasks, ACancelledParentCancelsItsChildrenAndOutlivesThem) {
  Diary diary;
  Scope scope(client);
  const TaskId parent = scope.spawn(parent_of_two(client, diary));
  bed.run_for(2ms);
  scope.cancel(parent);
  EXPECT_TRUE(diary.empty()) << "tasks resume only through the queue";
  bed.run(scope.join());
  EXPECT_THAT(diary, ElementsAre("first cancelled", "second cancelled", "parent"));
}

TEST_P(Tasks, DestroyingAScopeLeavesNoTaskOrTimer) {
  Diary diary;
  {
    Scope scope(client);
    scope.spawn(parent_of_two(client, diary));
    ASSERT_TRUE(bed.run_until([&] { return client.task_count() == 3; }, 5s));
  }
  EXPECT_EQ(client.task_count(), 0);
  EXPECT_EQ(client.alarm_count(), 0);
  EXPECT_TRUE(diary.empty());
}

TEST_P(Tasks, AWaitEndsByNoticeDeadlineOrTheSignalsEnd) {
  std::vector<Wake> wakes;
  Signal notified;
  Signal ignored;
  auto destroyed = std::make_unique<Signal>();
  Scope scope(client);
  scope.spawn(note_wake(notified, never, wakes));
  scope.spawn(note_wake(*destroyed, never, wakes));
  scope.spawn(note_wake(ignored, client.now() + 1ms, wakes));
  bed.run_until([&] { return !wakes.empty(); }, 5s);
  notified.notify();
  destroyed.reset();
  bed.run(scope.join());
  EXPECT_THAT(wakes, ElementsAre(Wake::timed_out, Wake::notified, Wake::cancelled));
}

TEST_P(Tasks, OffloadedWorkGivesItsValueOrItsException) {
  for (const std::size_t rows : {1, 100'000}) {
    EXPECT_EQ(*bed.run(client.offload(rows, never, [](const StopFlag&) { return 42; })), 42);
    const auto fail = [](const StopFlag&) -> int { throw std::runtime_error("broken"); };
    EXPECT_THROW((void)bed.run(client.offload(rows, never, fail)), std::runtime_error);
  }
}

TEST_P(Tasks, ADeadlineEndsTheWaitForWorkAndRaisesItsFlag) {
  const auto stopped = std::make_shared<std::atomic<bool>>(false);
  const auto work = [stopped](const StopFlag& stop) {
    while (!stop.is_raised()) {
      std::this_thread::yield();
    }
    return *stopped = true;
  };
  const auto outcome = bed.run(client.offload(1'000'000, client.now() + 10ms, work));
  ASSERT_FALSE(outcome);
  EXPECT_EQ(outcome.error().kind, Failure::timed_out);
  EXPECT_TRUE(bed.run_until([&] { return stopped->load(); }, 5s));
}

TEST(StopFlags, OneThatIsRaisedLateLetsThatManyChecksPassAndThenStaysRaised) {
  StopFlag stop;
  EXPECT_FALSE(stop.is_raised());
  stop.raise(2);
  EXPECT_FALSE(stop.is_raised());
  EXPECT_FALSE(stop.is_raised());
  EXPECT_TRUE(stop.is_raised());
  EXPECT_TRUE(stop.is_raised());
}

TEST_P(Tasks, SkewMovesTheTimeOfDayAndLastsAcrossARestart) {
  echo.set_skew(10min);
  echo.crash();
  ASSERT_TRUE(echo.start());
  const TimeOfDay unskewed = client.time_of_day();
  EXPECT_EQ(std::chrono::round<std::chrono::minutes>(echo.runtime()->time_of_day() - unskewed),
            10min);
}

TEST_P(Tasks, EachNodeStartAndPurposeHasItsOwnRandomStream) {
  const std::uint64_t first = echo.runtime()->random("a").next();
  EXPECT_EQ(echo.runtime()->random("a").next(), first);
  EXPECT_NE(echo.runtime()->random("b").next(), first);
  EXPECT_NE(client.random("a").next(), first);
  echo.crash();
  ASSERT_TRUE(echo.start());
  EXPECT_NE(echo.runtime()->random("a").next(), first);
}

// The published outputs of SplitMix64 for this seed.
TEST(Random, IsSplitMix64) {
  Random random(1234567);
  EXPECT_EQ(random.next(), 6457827717110365317U);
  EXPECT_EQ(random.next(), 3203168211198807973U);
}

}  // namespace
}  // namespace cuvee
