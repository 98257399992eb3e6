#include "broker/runtime/signal.h"

#include "broker/runtime/fiber.h"
#include "broker/runtime/runtime.h"

namespace cuvee {

Error to_error(Wake wake) {
  CUVEE_ASSERT(wake != Wake::notified, "only a failed wait becomes an error");
  return wake == Wake::cancelled ? Error{Failure::cancelled, "cancelled"}
                                 : Error{Failure::timed_out, "timed out"};
}

Wait::~Wait() { leave(); }

bool Wait::suspend(Fiber& fiber, std::coroutine_handle<> task) {
  if (cancellable_ && fiber.is_cancelled()) {
    outcome_ = Wake::cancelled;
    return false;
  }
  fiber_ = &fiber;
  task_ = task;
  fiber.waiting_ = this;
  if (signal_ != nullptr) {
    previous_ = std::exchange(signal_->last_, this);
    (previous_ != nullptr ? previous_->next_ : signal_->first_) = this;
  }
  if (deadline_ != never) {
    fiber.runtime().set_alarm(*this, deadline_);
  }
  return true;
}

void Wait::wake(Wake outcome) {
  Runtime& runtime = fiber_->runtime();
  outcome_ = outcome;
  leave();
  runtime.set_alarm(*this, runtime.now());
}

void Wait::leave() {
  if (fiber_ == nullptr) {
    return;
  }
  std::exchange(fiber_, nullptr)->waiting_ = nullptr;
  if (signal_ != nullptr) {
    (previous_ != nullptr ? previous_->next_ : signal_->first_) = next_;
    (next_ != nullptr ? next_->previous_ : signal_->last_) = previous_;
  }
}

void Wait::ring() {
  leave();
  task_.resume();
}

void Signal::wake_all(Wake outcome) {
  while (first_ != nullptr) {
    first_->wake(outcome);
  }
}

}  // namespace cuvee
