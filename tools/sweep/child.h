#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "broker/protocol/json.h"
#include "broker/runtime/time.h"

namespace cuvee::sweep {

/// Work in a forked process, so that its crash or hang harms nothing else. It tells what it finds
/// in JSON messages. The process ignores Ctrl-C, and dies with its parent or with this object.
class Child {
 public:
  using Send = std::function<void(const Json&)>;

  explicit Child(const std::function<void(const Send&)>& work);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// The messages that have come; it waits for some, or for the end, unless wait_for_any() chose
  /// it.
  std::vector<Json> receive();
  /// Waits for the one message that the work may send; nothing if it ends without.
  std::optional<Json> receive_first();
  [[nodiscard]] bool has_ended() const { return pipe_ < 0; }
  /// The signal that ended it, or -1 for a failing exit status; nothing if the work returned.
  [[nodiscard]] std::optional<int> death() const { return death_; }

  /// Those that have something to receive; none after `patience`, or on a signal.
  static std::vector<Child*> wait_for_any(std::span<Child* const> children, Duration patience);

 private:
  void reap();

  pid_t process_ = -1;
  int pipe_ = -1;
  std::string unread_;
  std::optional<int> death_;
};

}  // namespace cuvee::sweep
