#pragma once

#include <coroutine>

#include "broker/base/result.h"
#include "broker/runtime/event_queue.h"
#include "broker/runtime/task.h"

namespace cuvee {

class Signal;

enum class Wake { notified, timed_out, cancelled };

/// The error for a wait that was cancelled or timed out.
[[nodiscard]] Error to_error(Wake wake);

/// The awaitable that suspends a task; every other wait is built on it. The task resumes through
/// the event queue, never inside the call that wakes it. In a cancelled task it gives
/// Wake::cancelled without suspending, so every loop around a wait must end on that result.
class [[nodiscard]] Wait final : private Alarm {
 public:
  Wait(Signal* signal, Instant deadline, bool cancellable = true)
      : signal_(signal), deadline_(deadline), cancellable_(cancellable) {}
  ~Wait() override;

  bool await_ready() const noexcept { return false; }
  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> task) {
    return suspend(*task.promise().fiber, task);
  }
  Wake await_resume() const noexcept { return outcome_; }

 private:
  friend class Fiber;
  friend class Signal;

  bool suspend(Fiber& fiber, std::coroutine_handle<> task);
  void wake(Wake outcome);
  void leave();
  void ring() override;

  Signal* signal_;
  Instant deadline_;
  bool cancellable_;
  Wake outcome_ = Wake::timed_out;
  Fiber* fiber_ = nullptr;  ///< Set only while the task waits to be woken.
  std::coroutine_handle<> task_;
  Wait* previous_ = nullptr;
  Wait* next_ = nullptr;
};

/// A condition variable for tasks. It remembers nothing, so test the condition first:
///
///     while (queue.empty()) {
///       if (co_await changed.wait(deadline) != Wake::notified) { co_return; }
///     }
class Signal {
 public:
  Signal() = default;
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  /// Tasks that still wait get Wake::cancelled.
  ~Signal() { wake_all(Wake::cancelled); }

  Wait wait(Instant deadline = never) { return {this, deadline}; }
  /// Wakes every task that waits now, in the order in which they came.
  void notify() { wake_all(Wake::notified); }

 private:
  friend class Wait;
  void wake_all(Wake outcome);

  Wait* first_ = nullptr;
  Wait* last_ = nullptr;
};

}  // namespace cuvee
