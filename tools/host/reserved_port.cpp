#include "tools/host/reserved_port.h"

#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

namespace cuvee {

Result<ReservedPort> ReservedPort::reserve(const Address& address) {
  const auto refusal = [&](const std::string& reason) {
    return invalid(fmt::format("cannot listen on {}: {}", to_string(address), reason));
  };
  const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  const std::string service = std::to_string(address.port);
  if (const int error = getaddrinfo(address.host.c_str(), service.c_str(), &hints, &first)) {
    return refusal(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> found(first, &freeaddrinfo);

  // With SO_REUSEADDR, Linux lets a listener share the port with a socket that is only bound.
  ReservedPort reserved(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  sockaddr_in6 bound{};  // The port has the same place in both families.
  socklen_t size = sizeof bound;
  if (reserved.descriptor_ < 0 ||
      setsockopt(reserved.descriptor_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      bind(reserved.descriptor_, found->ai_addr, found->ai_addrlen) != 0 ||
      getsockname(reserved.descriptor_, reinterpret_cast<sockaddr*>(&bound), &size) != 0) {
    return refusal(std::system_category().message(errno));
  }
  reserved.port_ = ntohs(bound.sin6_port);
  return reserved;
}

ReservedPort::~ReservedPort() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

}  // namespace cuvee
