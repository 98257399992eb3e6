#pragma once

#include <functional>

#include "broker/protocol/http.h"
#include "broker/runtime/runtime.h"

namespace cuvee {

/// As a lambda it must not be a coroutine itself: `[this](HttpRequest r) { return answer(r); }`.
using HttpHandler = std::function<Task<HttpResponse>(HttpRequest)>;

struct HttpServerSettings {
  std::size_t body_size_max = 64 << 20;
  /// Past it, a new connection gets HTTP 503 and is closed.
  std::size_t connections_max = 10'000;
  /// A client that neither sends nor reads for this long is dropped.
  Duration silence_max = 5min;
  /// Whether a handler is cancelled when its client hangs up.
  bool cancel_on_hang_up = false;
};

/// HTTP/1.1 with keep-alive. Destroying it destroys the handlers' tasks, so declare it after all
/// that they use. A library's exception in a handler becomes HTTP 500.
class HttpServer {
 public:
  HttpServer(Runtime& runtime, HttpHandler handler, HttpServerSettings settings = {});

  Status listen(const Address& address);
  /// Requires listen().
  [[nodiscard]] const Address& address() const { return address_; }
  /// Closes the port, and waits until the running requests are answered or the deadline comes.
  Task<> drain(Instant deadline);
  [[nodiscard]] std::size_t requests_running() const { return requests_running_; }

 private:
  Task<> accept_all(ListenerPtr listener);
  Task<> serve(StreamPtr stream);
  Task<HttpResponse> answer(HttpRequest request);

  Runtime& runtime_;
  HttpHandler handler_;
  HttpServerSettings settings_;
  Address address_;
  bool draining_ = false;
  std::size_t requests_running_ = 0;
  Signal request_ended_;
  Scope connections_;
  Scope accepting_;
};

}  // namespace cuvee
