#pragma once

#include <boost/asio/ip/tcp.hpp>

#include "broker/runtime/network.h"

namespace cuvee {

[[nodiscard]] TransportPtr make_live_transport(boost::asio::ip::tcp::socket socket);
[[nodiscard]] Address to_address(const boost::asio::ip::tcp::endpoint& endpoint);
void keep_from_child_processes(int descriptor);

}  // namespace cuvee
