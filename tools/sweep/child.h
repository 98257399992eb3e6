#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "broker/base/json.h"
#include "broker/base/time.h"

namespace cuvee::sweep {

/// Runs work in a forked process, so that a crash or a hang harms nothing else. The work reports
/// what it finds in JSON messages. The process ignores Ctrl-C, and dies with its parent or with
/// this object.
class Child {
 public:
  using Send = std::function<void(const Json&)>;

  explicit Child(const std::function<void(const Send&)>& work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Gives the messages that have come. It blocks until there is one or the process ends, unless
  /// wait_for_any() has just returned this child.
  std::vector<Json> receive();
  /// Waits for the one message that the work may send. Gives nothing if the process ends without
  /// it.
  std::optional<Json> receive_first();
  [[nodiscard]] bool has_ended() const { return pipe_ < 0; }
  /// The signal that ended the process, or -1 for a failing exit status. It is empty if the work
  /// returned.
  [[nodiscard]] std::optional<int> abnormal_exit() const { return abnormal_exit_; }

  /// Gives the children that have something to receive. The list is empty after `timeout`, or on a
  /// signal.
  static std::vector<Child*> wait_for_any(std::span<Child* const> children, Duration timeout);

 private:
  void reap();

  pid_t process_ = -1;
  int pipe_ = -1;
  std::string unread_;
  std::optional<int> abnormal_exit_;
};

}  // namespace cuvee::sweep
