#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

#include "broker/base/time.h"
#include "broker/runtime/event_queue.h"
#include "broker/runtime/network.h"
#include "broker/runtime/signal.h"

namespace cuvee {

/// Raised when nobody waits for a job any more. Long work checks it between pieces.
class StopFlag {
 public:
  StopFlag(bool is_raised = false) : checks_left_(is_raised ? 0 : lowered) {}

  /// The work may pass `checks` more checks before it sees the flag. That is how a simulation, in
  /// which work runs in one piece, makes a stop land in the middle of it.
  void raise(int checks = 0) { checks_left_.store(checks, std::memory_order_relaxed); }

  [[nodiscard]] bool is_raised() const {
    const int left = checks_left_.load(std::memory_order_relaxed);
    if (left > 0) {
      checks_left_.store(left - 1, std::memory_order_relaxed);
    }
    return left == 0;
  }

 private:
  static constexpr int lowered = -1;

  mutable std::atomic<int> checks_left_;
};

/// Heavy work that owns its data, so that it can outlive the task that asked for it.
class Job {
 public:
  virtual ~Job() = default;
  /// Does the work, on any thread.
  virtual void run() = 0;
  /// Wakes the waiting task. The world calls this on its own thread after run(), and drops its
  /// reference to the job there too.
  void complete() {
    done = true;
    completed.notify();
  }

  /// A job of at most this many rows may be run on the world's thread, where nothing can stop it.
  static constexpr std::size_t light_rows_max = 2'000;

  std::size_t rows = 0;
  StopFlag stop;
  bool done = false;
  Signal completed;
};

/// Everything that differs between a simulation and the machine: time, sockets and threads.
/// SimulatedWorld and LiveWorld implement it. One thread runs a world and all the nodes in it, and
/// nodes see the world only through their Runtime.
class World {
 public:
  virtual ~World() = default;

  [[nodiscard]] virtual Instant now() const = 0;
  [[nodiscard]] virtual TimeOfDay time_of_day() const = 0;
  [[nodiscard]] virtual Network& network() = 0;
  virtual void offload(std::shared_ptr<Job> job) = 0;
  /// Runs events until `done()` holds, and returns whether that happened before `limit`.
  virtual bool run_until(const std::function<bool()>& done, Instant limit) = 0;

  [[nodiscard]] EventQueue& events() { return events_; }

 private:
  EventQueue events_;
};

}  // namespace cuvee
