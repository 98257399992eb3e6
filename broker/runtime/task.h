#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace cuvee {

class Fiber;

namespace detail {

/// Tells the fiber that its outermost task has returned.
void finish(Fiber& fiber);

struct PromiseBase {
  struct HandBack {
    bool await_ready() noexcept { return false; }
    template <class Promise>
    std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> done) noexcept {
      if (done.promise().caller) {
        return done.promise().caller;
      }
      finish(*done.promise().fiber);
      return std::noop_coroutine();
    }
    void await_resume() noexcept {}
  };

  std::suspend_always initial_suspend() noexcept { return {}; }
  HandBack final_suspend() noexcept { return {}; }
  void unhandled_exception() { exception = std::current_exception(); }

  Fiber* fiber = nullptr;
  std::coroutine_handle<> caller;
  /// Only libraries throw. The exception passes to the awaiting task.
  std::exception_ptr exception;
};

template <class T>
struct PromiseOf : PromiseBase {
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return std::move(*value); }
  std::optional<T> value;
};

template <>
struct PromiseOf<void> : PromiseBase {
  void return_void() {}
  void take() {}
};

}  // namespace detail

/// A coroutine that starts when it is awaited or spawned in a Scope, and owns its frame.
///
/// The frame can outlive the caller's temporaries, so take data by value, and never write a
/// coroutine as a lambda that captures. A crash destroys the frame at any `co_await`.
template <class T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::PromiseOf<T> {
    Task get_return_object() {
      return Task(std::coroutine_handle<promise_type>::from_promise(*this));
    }
  };

  Task(Task&& other) noexcept : frame_(std::exchange(other.frame_, {})) {}
  Task& operator=(Task&& other) noexcept {
    std::swap(frame_, other.frame_);
    return *this;
  }
  ~Task() {
    if (frame_) {
      frame_.destroy();
    }
  }

  bool await_ready() const noexcept { return false; }
  template <class Promise>
  std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> caller) noexcept {
    frame_.promise().fiber = caller.promise().fiber;
    frame_.promise().caller = caller;
    return frame_;
  }
  T await_resume() {
    if (frame_.promise().exception) {
      std::rethrow_exception(frame_.promise().exception);
    }
    return frame_.promise().take();
  }

 private:
  friend class Fiber;
  explicit Task(std::coroutine_handle<promise_type> frame) : frame_(frame) {}

  std::coroutine_handle<promise_type> frame_;
};

}  // namespace cuvee
