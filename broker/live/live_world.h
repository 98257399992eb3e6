#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "broker/runtime/world.h"

namespace boost::asio {
class io_context;
}

namespace cuvee {

/// The World of a real process: the machine's clock, TCP sockets and a thread pool, through Asio.
/// One thread runs every node's event loop and polls the sockets, and the pool runs only offloaded
/// jobs.
class LiveWorld final : public World {
 public:
  /// With a `start_time`, the time of day begins there instead of following the machine's.
  explicit LiveWorld(std::optional<TimeOfDay> start_time = std::nullopt);
  /// Waits for the jobs that are running, and drops the rest.
  ~LiveWorld() override;

  [[nodiscard]] Instant now() const override;
  [[nodiscard]] TimeOfDay time_of_day() const override;
  [[nodiscard]] Network& network() override;
  /// Runs a small job on the calling thread, since handing it to another would take longer.
  void offload(std::shared_ptr<Job> job) override;
  bool run_until(const std::function<bool()>& done, Instant limit) override;

  /// Runs the callback on the world's thread. This is the only call that other threads may make.
  void post(std::function<void()> callback);
  /// Makes SIGINT and SIGTERM run `callback` on the world's thread, instead of ending the process.
  void on_termination_signal(std::function<void(int signal)> callback);
  /// The Asio context, for the live network and the live ZooKeeper client.
  [[nodiscard]] boost::asio::io_context& io();

 private:
  struct Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace cuvee
