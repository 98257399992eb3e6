#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "broker/base/time.h"

namespace cuvee {

class EventLoop;

/// A timer: an action that runs at a set instant. Destroying it takes it out of its queue.
class Alarm {
 public:
  Alarm() = default;
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  virtual ~Alarm() { clear(); }

  [[nodiscard]] bool is_set() const { return loop_ != nullptr; }
  void clear();

 private:
  friend class EventLoop;
  friend class EventQueue;

  /// Runs the action, which may destroy the alarm or set it again.
  virtual void ring() = 0;

  static constexpr std::size_t held = SIZE_MAX;
  EventLoop* loop_ = nullptr;
  std::size_t heap_index_ = 0;  ///< Equals `held` while the alarm is due and its loop is paused.
};

class CallbackAlarm final : public Alarm {
 public:
  explicit CallbackAlarm(std::function<void()> callback) : callback_(std::move(callback)) {}

 private:
  void ring() override { callback_(); }
  std::function<void()> callback_;
};

/// The alarms of every node in one world, ordered by time. Everything that a node does begins with
/// an alarm, so the order of this queue is the order of a simulation.
class EventQueue {
 public:
  /// The time of the earliest alarm, or `never` if there is none.
  [[nodiscard]] Instant next_time() const { return heap_.empty() ? never : heap_.front().time; }
  [[nodiscard]] std::size_t size() const { return heap_.size(); }
  [[nodiscard]] std::uint64_t events_run() const { return events_run_; }
  void run_next();

 private:
  friend class Alarm;
  friend class EventLoop;

  struct Entry {
    Instant time;
    std::uint64_t rank;  ///< Orders loops that have work at the same instant.
    std::uint64_t sequence;
    Alarm* alarm;
    [[nodiscard]] bool before(const Entry& other) const;
  };

  void push(Alarm& alarm, Instant time, std::uint64_t rank);
  void remove(std::size_t index);
  void settle(std::size_t index, Entry entry);

  std::vector<Entry> heap_;
  std::uint64_t next_sequence_ = 0;
  std::uint64_t events_run_ = 0;
};

/// One node's part of the event queue. A loop's alarms for one instant ring in the order in which
/// they were set, and `salt` decides which loop goes first. The loop must outlive its alarms.
class EventLoop {
 public:
  EventLoop(EventQueue& queue, std::uint64_t salt) : queue_(queue), salt_(salt) {}
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  /// Replaces any earlier setting of the alarm.
  void set(Alarm& alarm, Instant time);
  /// Holds back the alarms that come due, until resume().
  void pause() { paused_ = true; }
  void resume(Instant now);
  [[nodiscard]] std::size_t alarms_set() const { return alarms_set_; }

 private:
  friend class Alarm;
  friend class EventQueue;

  EventQueue& queue_;
  std::uint64_t salt_;
  bool paused_ = false;
  std::size_t alarms_set_ = 0;
  std::vector<Alarm*> held_;
};

}  // namespace cuvee
