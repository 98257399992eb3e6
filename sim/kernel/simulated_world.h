#pragma once

#include <list>

#include "broker/runtime/world.h"
#include "sim/kernel/simulated_network.h"

namespace cuvee::sim {

/// 2025-01-01T00:00:00Z.
inline constexpr TimeOfDay default_start_time{1'735'689'600s};

/// The World of a simulation, which has one thread and one event queue. Time stands still while an
/// event runs, and then jumps to the next event. So a run depends only on its seed, and waiting
/// costs nothing.
class SimulatedWorld final : public World {
 public:
  explicit SimulatedWorld(TimeOfDay start_time = default_start_time);
  ~SimulatedWorld() override;

  [[nodiscard]] Instant now() const override { return now_; }
  [[nodiscard]] TimeOfDay time_of_day() const override;
  [[nodiscard]] Network& network() override { return network_; }
  void offload(std::shared_ptr<Job> job) override;
  bool run_until(const std::function<bool()>& done, Instant limit) override;

 private:
  class Completion;

  TimeOfDay start_time_;
  Instant now_{};
  SimulatedNetwork network_;
  EventLoop pool_;
  std::list<Completion> completions_;
};

}  // namespace cuvee::sim
