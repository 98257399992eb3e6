#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "broker/runtime/address.h"
#include "tests/support/scratch_folder.h"

namespace cuvee {

/// A program in a process of its own, which dies with this object or with the test.
class ChildProcess {
 public:
  /// It reads `input`, and its output goes to `output`.
  ChildProcess(std::vector<std::string> command, const std::filesystem::path& output,
               const std::filesystem::path& input = "/dev/null");
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  [[nodiscard]] bool has_ended();

 private:
  pid_t id_;
};

/// A loopback address at which nothing listens just now.
[[nodiscard]] Address free_loopback_address();

/// The server of Debian's `zookeeper` package, on loopback.
class RealZooKeeper {
 public:
  RealZooKeeper() { start(); }

  /// Returns at once; the server takes a second or more to listen.
  void start();
  void kill() { process_.reset(); }
  /// Only while it is down.
  void wipe() const { std::filesystem::remove_all(folder_.path("data")); }

  const Address address = free_loopback_address();

 private:
  ScratchFolder folder_;
  std::optional<ChildProcess> process_;
};

}  // namespace cuvee
