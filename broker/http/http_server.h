#pragma once

#include <functional>
#include <string>
#include <vector>

#include "broker/http/http_wire.h"
#include "broker/runtime/port.h"

namespace cuvee {

/// Answers one request. If it is a lambda, it must not be a coroutine itself: `[this](HttpRequest
/// r) { return answer(r); }`.
using HttpHandler = std::function<Task<HttpResponse>(HttpRequest)>;

struct HttpServerSettings {
  HttpBodyLimits bodies;
  /// A client that is dropped gets HTTP 503. The message timeout also bounds how long a client may
  /// be idle.
  PortLimits port;
  /// Whether a handler is cancelled when its client hangs up.
  bool cancel_on_hang_up = false;
};

/// The settings for a port that takes file uploads on `paths`.
[[nodiscard]] HttpServerSettings taking_uploads(std::vector<std::string> paths);

/// An HTTP/1.1 server with keep-alive, which passes each request to one handler. It runs on a Port,
/// and so in both worlds. An exception that a library throws in the handler becomes HTTP 500.
///
/// Destroying the server destroys the handlers' tasks, so declare it after all that they use.
class HttpServer {
 public:
  HttpServer(Runtime& runtime, HttpHandler handler, HttpServerSettings settings = {});

  Status listen(const Address& address) { return port_.listen(address); }
  /// Requires listen().
  [[nodiscard]] const Address& address() const { return port_.address(); }
  /// From now on each response closes its connection, so that the client dials anew.
  void end_keep_alive() { keeps_alive_ = false; }
  void close_idle_connections() { port_.close_idle_connections(); }
  /// Closes the port, and waits until the running requests are answered or the deadline comes.
  Task<> drain(Instant deadline);

 private:
  Task<> serve(PortConnectionPtr connection);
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
