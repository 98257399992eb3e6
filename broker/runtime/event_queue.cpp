#include "broker/runtime/event_queue.h"

#include <tuple>
#include <utility>

#include "broker/base/random.h"

namespace cuvee {

void Alarm::clear() {
  EventLoop* loop = std::exchange(loop_, nullptr);
  if (loop == nullptr) {
    return;
  }
  --loop->alarms_set_;
  if (heap_index_ == held) {
    std::erase(loop->held_, this);
  } else {
    loop->queue_.remove(heap_index_);
  }
}

bool EventQueue::Entry::before(const Entry& other) const {
  return std::tie(time, rank, sequence) < std::tie(other.time, other.rank, other.sequence);
}

void EventQueue::run_next() {
  Alarm& alarm = *heap_.front().alarm;
  if (alarm.loop_->paused_) {
    remove(0);
    alarm.heap_index_ = Alarm::held;
    alarm.loop_->held_.push_back(&alarm);
    return;
  }
  alarm.clear();
  ++events_run_;
  alarm.ring();
}

void EventQueue::push(Alarm& alarm, Instant time, std::uint64_t rank) {
  heap_.emplace_back();
  settle(heap_.size() - 1, {time, rank, next_sequence_++, &alarm});
}

void EventQueue::remove(std::size_t index) {
  const Entry last = heap_.back();
  heap_.pop_back();
  if (index < heap_.size()) {
    settle(index, last);
  }
}

// A binary heap of our own, because an alarm must know its place to leave in logarithmic time.
void EventQueue::settle(std::size_t index, Entry entry) {
  const auto fill_from = [&](std::size_t source) {
    heap_[index] = heap_[source];
    heap_[index].alarm->heap_index_ = index;
    index = source;
  };
  while (index > 0 && entry.before(heap_[(index - 1) / 2])) {
    fill_from((index - 1) / 2);
  }
  for (std::size_t child = 2 * index + 1; child < heap_.size(); child = 2 * index + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].before(heap_[child])) {
      ++child;
    }
    if (!heap_[child].before(entry)) {
      break;
    }
    fill_from(child);
  }
  heap_[index] = entry;
  entry.alarm->heap_index_ = index;
}

void EventLoop::set(Alarm& alarm, Instant time) {
  alarm.clear();
  alarm.loop_ = this;
  ++alarms_set_;
  const auto ticks = static_cast<std::uint64_t>(time.time_since_epoch().count());
  queue_.push(alarm, time, Random::scramble(salt_ ^ ticks));
}

void EventLoop::resume(Instant now) {
  paused_ = false;
  for (Alarm* alarm : std::exchange(held_, {})) {
    set(*alarm, now);
  }
}

}  // namespace cuvee
