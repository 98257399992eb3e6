#include "broker/protocol/http_server.h"

#include <fmt/core.h>

#include "broker/protocol/http_wire.h"

namespace cuvee {
namespace {

/// Closing with bytes unread would reset the connection, and the client could lose the response.
Task<> refuse_http_client(Runtime& runtime, Stream& stream, HttpResponse response) {
  stream.write(encode_http_response(response, false, false));
  const Instant deadline = runtime.now() + 2s;
  do {
    stream.consume(stream.input().size());
  } while (runtime.now() < deadline && co_await stream.fill(deadline));
}

}  // namespace

HttpServer::HttpServer(Runtime& runtime, HttpHandler handler, HttpServerSettings settings)
    : runtime_(runtime),
      handler_(std::move(handler)),
      settings_(settings),
      connections_(runtime),
      accepting_(runtime) {}

Status HttpServer::listen(const Address& address) {
  CUVEE_ASSIGN(ListenerPtr listener, runtime_.listen(address));
  address_ = listener->address();
  accepting_.spawn(accept_all(std::move(listener)));
  return {};
}

Task<> HttpServer::drain(Instant deadline) {
  draining_ = true;
  co_await accepting_.stop();
  while (requests_running_ > 0 && co_await request_ended_.wait(deadline) == Wake::notified) {
  }
  co_await connections_.stop();
}

Task<> HttpServer::accept_all(ListenerPtr listener) {
  while (Result<StreamPtr> stream = co_await listener->accept()) {
    if (connections_.size() >= settings_.connections_max) {
      const std::string why =
          fmt::format("over the limit of {} connections", settings_.connections_max);
      (*stream)->write(encode_http_response(text_response(503, why), false, false));
      continue;
    }
    Stream& client = **stream;
    const TaskId task = connections_.spawn(serve(std::move(*stream)));
    if (settings_.cancel_on_hang_up) {
      client.when_ended([this, task] { connections_.cancel(task); });
    }
  }
}

Task<> HttpServer::serve(StreamPtr stream) {
  bool keep_alive = true;
  while (keep_alive) {
    Result<ArrivedRequest> arrived = co_await read_http_request(
        runtime_, *stream, settings_.body_size_max, settings_.silence_max);
    if (!arrived) {
      const Error& error = arrived.error();
      if (error.kind == Failure::invalid || error.kind == Failure::too_large) {
        const int status = error.kind == Failure::invalid ? 400 : 413;
        co_await refuse_http_client(runtime_, *stream, text_response(status, error.message));
      }
      co_return;
    }
    if (settings_.cancel_on_hang_up && stream->end()) {
      co_return;
    }
    const bool is_head = arrived->request.method == "HEAD";
    ++requests_running_;
    const HttpResponse response = co_await answer(std::move(arrived->request));
    keep_alive = arrived->keep_alive && !draining_;
    stream->write(encode_http_response(response, keep_alive, is_head));
    if (!co_await stream->flush(runtime_.now() + settings_.silence_max)) {
      stream->reset();
      keep_alive = false;
    }
    --requests_running_;
    request_ended_.notify();
  }
}

Task<HttpResponse> HttpServer::answer(HttpRequest request) {
  try {
    co_return co_await handler_(std::move(request));
  } catch (const std::exception& error) {
    runtime_.log(LogLevel::error, fmt::format("Internal error in a request: {}", error.what()));
    co_return text_response(500, error.what());
  }
}

}  // namespace cuvee
