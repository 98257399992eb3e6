#pragma once

#include <functional>
#include <string>
#include <vector>

#include "broker/protocol/http_wire.h"
#include "broker/runtime/port.h"

namespace cuvee {

/// As a lambda it must not be a coroutine itself: `[this](HttpRequest r) { return answer(r); }`.
using HttpHandler = std::function<Task<HttpResponse>(HttpRequest)>;

struct HttpServerSettings {
  HttpBodyLimits bodies;
  /// A client that is dropped gets HTTP 503. One that is idle has the same patience.
  PortLimits port;
  /// Whether a handler is cancelled when its client hangs up.
  bool cancel_on_hang_up = false;
};

/// For a port that takes files on these paths.
[[nodiscard]] HttpServerSettings taking_uploads(std::vector<std::string> paths);

/// HTTP/1.1 with keep-alive. Destroying it destroys the handlers' tasks, so declare it after all
/// that they use. A library's exception in a handler becomes HTTP 500.
class HttpServer {
 public:
  HttpServer(Runtime& runtime, HttpHandler handler, HttpServerSettings settings = {});

  Status listen(const Address& address) { return port_.listen(address); }
  /// Requires listen().
  [[nodiscard]] const Address& address() const { return port_.address(); }
  /// From now on each response closes its connection, so that the client dials anew.
  void end_keep_alive() { keeps_alive_ = false; }
  void close_idle_connections() { port_.dismiss_idle_guests(); }
  /// Closes the port, and waits until the running requests are answered or the deadline comes.
  Task<> drain(Instant deadline);

 private:
  Task<> serve(GuestPtr guest);
  Task<HttpResponse> answer(HttpRequest request);

  Runtime& runtime_;
  HttpHandler handler_;
  HttpServerSettings settings_;
  bool keeps_alive_ = true;
  std::size_t requests_running_ = 0;
  Signal request_ended_;
  Port port_;
};

}  // namespace cuvee
