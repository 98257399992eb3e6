#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>

#include "broker/runtime/signal.h"
#include "broker/runtime/task.h"

namespace cuvee {

class Runtime;

enum class TaskId : std::uint64_t {};

/// Owns tasks that run side by side; no task runs outside one.
///
/// Destroying a scope destroys the frames of the tasks still in it, where they wait. So declare it
/// after all that they use, and never destroy it from one of them. To let them tidy up, use stop().
class Scope {
 public:
  explicit Scope(Runtime& runtime);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

  /// Adds a task, which starts on a later turn of the loop.
  TaskId spawn(Task<> task);
  /// Makes the task's waits give Wake::cancelled from now on. Does nothing if the task has ended.
  void cancel(TaskId id);
  /// Cancels every task, including any that is spawned later.
  void cancel();
  /// Waits until no task is left. If the caller is cancelled, it cancels the tasks and still waits.
  Task<> join();
  /// Cancels every task, and waits until none is left.
  Task<> stop();

  [[nodiscard]] std::size_t size() const { return fibers_.size(); }

 private:
  friend class Fiber;
  void forget(TaskId id);

  Runtime& runtime_;
  bool cancelled_ = false;
  std::uint64_t spawned_ = 0;
  Signal emptied_;
  std::map<TaskId, std::unique_ptr<Fiber>> fibers_;
};

}  // namespace cuvee
