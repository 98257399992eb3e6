#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "broker/runtime/time.h"

namespace cuvee {

class EventLoop;

/// Something to do at an instant. It leaves its queue when destroyed.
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

  /// May destroy the alarm, or set it again.
  virtual void ring() = 0;

  static constexpr std::size_t held = SIZE_MAX;
  EventLoop* loop_ = nullptr;
  std::size_t heap_index_ = 0;  ///< `held` while its paused loop keeps it.
};

class CallbackAlarm final : public Alarm {
 public:
  explicit CallbackAlarm(std::function<void()> callback) : callback_(std::move(callback)) {}

 private:
  void ring() override { callback_(); }
  std::function<void()> callback_;
};

/// The alarms of every node in one world, by time.
class EventQueue {
 public:
  /// `never` when empty.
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

/// One node's share of the queue. Its alarms for one instant ring in the order set; which loop
/// goes first at that instant depends on `salt`. It must outlive its alarms.
class EventLoop {
 public:
  EventLoop(EventQueue& queue, std::uint64_t salt) : queue_(queue), salt_(salt) {}
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  /// Replaces any earlier setting of the alarm.
  void set(Alarm& alarm, Instant time);
  /// Alarms that come due are held until resume().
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
