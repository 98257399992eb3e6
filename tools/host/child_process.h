#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "broker/live/live_world.h"

namespace cuvee {

/// A command that runs beside a world, with this process's input and output. The world must outlive
/// it. Destroying it kills the command.
class ChildProcess {
 public:
  explicit ChildProcess(LiveWorld& world) : world_(world) {}
  ~ChildProcess();

  /// Starts the command, with `variables` added to this process's environment. Call it only once.
  [[nodiscard]] Status start(std::vector<std::string> command,
                             const std::map<std::string, std::string>& variables);
  /// Passes on a signal that this process got, unless the terminal gave it to both.
  void forward(int signal) const;
  /// The command's exit status once it has ended. As in a shell, a signal gives 128 plus its
  /// number.
  [[nodiscard]] std::optional<int> exit_status() const { return exit_status_; }

 private:
  LiveWorld& world_;
  pid_t id_ = 0;
  std::optional<int> exit_status_;
  std::thread waiter_;
};

}  // namespace cuvee
