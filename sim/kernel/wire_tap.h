#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "broker/runtime/address.h"

namespace cuvee::sim {

struct Connection {
  std::uint64_t id = 0;
  std::string caller;  ///< A node's name, or "client" for everything outside.
  std::string callee;
  Address address;  ///< The address that the caller dialled.
};

enum class Direction { to_callee, to_caller };

/// Sees the bytes of every connection, cut into pieces anywhere.
class WireTap {
 public:
  virtual ~WireTap() = default;
  virtual void on_sent(const Connection& connection, Direction direction,
                       std::string_view bytes) = 0;
  /// The bytes have reached the receiver's socket. A paused node reads them later.
  virtual void on_delivered(const Connection& connection, Direction direction,
                            std::string_view bytes) = 0;
  virtual void on_closed(const Connection& connection) = 0;
};

}  // namespace cuvee::sim
