#pragma once

#include <cstdint>
#include <utility>

#include "broker/runtime/address.h"

namespace cuvee {

/// Keeps the system from handing a port to anyone else, without listening on it. So a node can
/// listen there, crash, refuse connections, and come back on the same port.
class ReservedPort {
 public:
  /// Port 0 picks a free one. Fails if something listens there.
  [[nodiscard]] static Result<ReservedPort> reserve(const Address& address);

  ReservedPort(ReservedPort&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)), port_(other.port_) {}
  ~ReservedPort();

  [[nodiscard]] std::uint16_t port() const { return port_; }

 private:
  explicit ReservedPort(int descriptor) : descriptor_(descriptor) {}

  int descriptor_;
  std::uint16_t port_ = 0;
};

}  // namespace cuvee
