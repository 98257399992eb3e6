#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

#include "broker/base/result.h"

namespace cuvee {

struct Address {
  std::string host;  ///< A name or a numeric address.
  std::uint16_t port = 0;

  auto operator<=>(const Address&) const = default;
};

/// Reads "host:port", or "[::1]:port".
[[nodiscard]] Result<Address> parse_address(std::string_view text);
[[nodiscard]] std::string to_string(const Address& address);

}  // namespace cuvee
