#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "broker/runtime/world.h"

namespace boost::asio {
class io_context;
}

namespace cuvee {

/// The machine's clock, sockets and threads, through Asio.
class LiveWorld final : public World {
 public:
  /// With a `start_time`, the time of day begins there instead of following the machine's.
  explicit LiveWorld(std::optional<TimeOfDay> start_time = std::nullopt);
  /// Waits for the jobs that are running, and drops the rest.
  ~LiveWorld() override;

  [[nodiscard]] Instant now() const override;
  [[nodiscard]] TimeOfDay time_of_day() const override;
  [[nodiscard]] Network& network() override;
  /// A small job runs at once: handing it to a thread would take longer.
  void offload(std::shared_ptr<Job> job) override;
  bool run_until(const std::function<bool()>& done, Instant limit) override;

  /// Runs the callback on the world's thread. The one call that other threads may make.
  void post(std::function<void()> callback);
  /// From now on SIGINT and SIGTERM call this, on the world's thread, instead of ending the
  /// process.
  void on_termination_signal(std::function<void(int signal)> callback);
  /// For the other parts of the live runtime.
  [[nodiscard]] boost::asio::io_context& io();

 private:
  struct Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace cuvee
