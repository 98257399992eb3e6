#pragma once

#include "broker/runtime/event_queue.h"
#include "broker/runtime/scope.h"
#include "broker/runtime/task.h"

namespace cuvee {

/// A spawned task together with the chain of tasks that it awaits. Only Scope and Wait use it.
class Fiber final : private Alarm {
 public:
  Fiber(Scope& scope, TaskId id, Task<> task);
  ~Fiber() override;

  [[nodiscard]] Runtime& runtime() const { return runtime_; }
  [[nodiscard]] bool is_cancelled() const { return cancelled_; }
  void cancel();

 private:
  friend class Wait;
  friend void detail::finish(Fiber& fiber);

  /// Rings once to start the task, and once more to free it.
  void ring() override;

  Runtime& runtime_;
  Scope& scope_;
  TaskId id_;
  bool cancelled_ = false;
  Wait* waiting_ = nullptr;
  Task<> task_;  ///< Declared last, because destroying its waits touches the other members.
};

}  // namespace cuvee
