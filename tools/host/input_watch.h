#pragma once

#include <thread>

#include "broker/live/live_world.h"

namespace cuvee {

/// Reads and drops the standard input, to learn when it ends. The world must outlive it.
class InputWatch {
 public:
  explicit InputWatch(LiveWorld& world);
  ~InputWatch();

  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  bool has_ended_ = false;
  int stop_;
  std::thread reader_;
};

}  // namespace cuvee
