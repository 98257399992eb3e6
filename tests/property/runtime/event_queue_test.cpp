#include "broker/runtime/event_queue.h"

#include <algorithm>
#include <deque>

#include "tests/support/property.h"

namespace cuvee {
namespace {

TEST(EventQueue, RingsByTimeThenByOrderSetWhateverWasClearedOrMoved) {
  check_property([](const std::vector<std::pair<std::uint8_t, std::uint8_t>>& settings) {
    constexpr int alarm_count = 20;
    EventQueue queue;
    EventLoop loop(queue, 1);
    std::vector<int> rung;
    std::deque<CallbackAlarm> alarms;
    for (int index = 0; index < alarm_count; ++index) {
      alarms.emplace_back([&rung, index] { rung.push_back(index); });
    }
    std::multimap<int, int> by_time;
    for (const auto& [which, when] : settings) {
      const int index = which % alarm_count;
      const int time = when % 8;
      std::erase_if(by_time, [&](const auto& entry) { return entry.second == index; });
      if (time == 0) {
        alarms[index].clear();
      } else {
        loop.set(alarms[index], Instant(Duration(time)));
        by_time.emplace(time, index);
      }
    }
    while (queue.size() > 0) {
      queue.run_next();
    }
    RC_ASSERT(std::ranges::equal(rung, by_time, {}, {}, &std::pair<const int, int>::second));
  });
}

}  // namespace
}  // namespace cuvee
