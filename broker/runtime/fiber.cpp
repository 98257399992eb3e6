#include "broker/runtime/fiber.h"

#include "broker/runtime/runtime.h"

namespace cuvee {

Fiber::Fiber(Scope& scope, TaskId id, Task<> task)
    : runtime_(scope.runtime_), scope_(scope), id_(id), task_(std::move(task)) {
  task_.frame_.promise().fiber = this;
  ++runtime_.task_count_;
  runtime_.set_alarm(*this, runtime_.now());
}

Fiber::~Fiber() { --runtime_.task_count_; }

void Fiber::cancel() {
  cancelled_ = true;
  if (waiting_ != nullptr && waiting_->cancellable_) {
    waiting_->wake(Wake::cancelled);
  }
}

void Fiber::ring() {
  if (!task_.frame_.done()) {
    task_.frame_.resume();
    return;
  }
  task_.await_resume();  // An exception that no task caught leaves through the event queue.
  scope_.forget(id_);
}

void detail::finish(Fiber& fiber) { fiber.runtime_.set_alarm(fiber, fiber.runtime_.now()); }

}  // namespace cuvee
