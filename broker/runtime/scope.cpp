#include "broker/runtime/scope.h"

#include "broker/runtime/fiber.h"

namespace cuvee {

Scope::Scope(Runtime& runtime) : runtime_(runtime) {}

Scope::~Scope() {
  // Tasks are destroyed newest first, like local variables, since a task may use what an older one
  // owns.
  while (!fibers_.empty()) {
    forget(fibers_.rbegin()->first);
  }
}

TaskId Scope::spawn(Task<> task) {
  const TaskId id{++spawned_};
  auto fiber = std::make_unique<Fiber>(*this, id, std::move(task));
  if (cancelled_) {
    fiber->cancel();
  }
  fibers_.emplace_hint(fibers_.end(), id, std::move(fiber));
  return id;
}

void Scope::cancel(TaskId id) {
  if (const auto found = fibers_.find(id); found != fibers_.end()) {
    found->second->cancel();
  }
}

void Scope::cancel() {
  cancelled_ = true;
  for (const auto& [id, fiber] : fibers_) {
    fiber->cancel();
  }
}

Task<> Scope::join() {
  bool cancellable = true;
  while (!fibers_.empty()) {
    if (co_await Wait(&emptied_, never, cancellable) == Wake::cancelled) {
      cancel();
      cancellable = false;
    }
  }
}

Task<> Scope::stop() {
  cancel();
  co_await join();
}

void Scope::forget(TaskId id) {
  // The fiber is taken out of the map first, because the destructors in its frames may spawn or
  // cancel tasks here.
  fibers_.extract(id).mapped().reset();
  if (fibers_.empty()) {
    emptied_.notify();
  }
}

}  // namespace cuvee
