#pragma once

#include <memory>

#include "broker/runtime/network.h"

namespace boost::asio {
class io_context;
}

namespace cuvee {

/// Makes the network of real TCP sockets. Child processes do not inherit them.
[[nodiscard]] std::unique_ptr<Network> make_live_network(boost::asio::io_context& io);

}  // namespace cuvee
