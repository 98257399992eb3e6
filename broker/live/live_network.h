#pragma once

#include <memory>

#include <boost/asio/ip/tcp.hpp>

#include "broker/runtime/network.h"

namespace cuvee {

/// Makes the network of real TCP sockets. Child processes do not inherit them.
[[nodiscard]] std::unique_ptr<Network> make_live_network(boost::asio::io_context& io);

[[nodiscard]] TransportPtr make_live_transport(boost::asio::ip::tcp::socket socket);
[[nodiscard]] Address to_address(const boost::asio::ip::tcp::endpoint& endpoint);
void keep_from_child_processes(int descriptor);

}  // namespace cuvee
