#pragma once

#include <cstdint>
#include <map>

#include "broker/runtime/world.h"

namespace cuvee::sim {

/// Connections in memory that never fail and take no time. Links adds latency and faults.
class SimulatedNetwork final : public Network {
 public:
  explicit SimulatedNetwork(World& world) : world_(world), loop_(world.events(), 0) {}

  std::unique_ptr<Pending> dial(const Address& address, DialHandler handler) override;
  Result<Listening> listen(const Address& address, AcceptHandler handler) override;

 private:
  class Dial;
  class Port;

  World& world_;
  EventLoop loop_;
  std::map<Address, AcceptHandler> ports_;
  std::uint16_t last_picked_port_ = 32767;
  std::uint64_t connections_made_ = 0;
};

}  // namespace cuvee::sim
