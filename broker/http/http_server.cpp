#include "broker/http/http_server.h"

#include <fmt/core.h>

namespace cuvee {
namespace {

constexpr Duration refusal_linger_max = 2s;

std::string encode_http_refusal(int status, std::string why) {
  const HttpResponse response = text_response(status, std::move(why));
  return encode_http_head(response, false) + response.body;
}

/// Closing with bytes unread would reset the connection, and the client could lose the response.
Task<> refuse_http_client(Runtime& runtime, PortConnection& connection, int status,
                          std::string why) {
  Stream& stream = connection.stream();
  stream.write(encode_http_refusal(status, std::move(why)));
  connection.accept_message(0);
  const Instant deadline = runtime.now() + refusal_linger_max;
  do {
    stream.consume(stream.input().size());
  } while (runtime.now() < deadline && co_await stream.fill(deadline));
}

}  // namespace

HttpServerSettings taking_uploads(std::vector<std::string> paths) {
  HttpServerSettings settings{.bodies = {.upload_paths = std::move(paths)}};
  settings.port.held_bytes_max += settings.bodies.upload_size_max;
  return settings;
}

HttpServer::HttpServer(Runtime& runtime, HttpHandler handler, HttpServerSettings settings)
    : runtime_(runtime),
      handler_(std::move(handler)),
      settings_(std::move(settings)),
      port_(runtime, settings_.port,
            {.serve = std::bind_front(&HttpServer::serve, this),
             .drop_notice = std::bind_front(encode_http_refusal, 503),
             .cancel_on_hang_up = settings_.cancel_on_hang_up}) {}

Task<> HttpServer::drain(Instant deadline) {
  end_keep_alive();
  co_await port_.close();
  while (requests_running_ > 0 && co_await request_ended_.wait(deadline) == Wake::notified) {
  }
  co_await port_.stop();
}

Task<> HttpServer::serve(PortConnectionPtr connection) {
  Stream& stream = connection->stream();
  const Duration timeout = settings_.port.message_timeout;
  bool keep_alive = true;
  while (keep_alive && !connection->is_dropped()) {
    Result<ArrivedRequest> arrived =
        co_await read_http_request(*connection, settings_.bodies, runtime_.now() + timeout);
    if (connection->is_dropped() || (settings_.cancel_on_hang_up && arrived && stream.end())) {
      co_return;
    }
    if (!arrived) {
      const Error& error = arrived.error();
      if (error.kind == Failure::invalid || error.kind == Failure::too_large) {
        co_await refuse_http_client(runtime_, *connection,
                                    error.kind == Failure::invalid ? 400 : 413, error.message);
      } else if (error.kind == Failure::timed_out && connection->is_amid_message()) {
        co_await refuse_http_client(runtime_, *connection, 408,
                                    "the request took over the limit of " + to_string(timeout));
      }
      co_return;
    }
    const bool is_head = arrived->request.method == "HEAD";
    ++requests_running_;
    ++connection->responses_pending;
    {
      HttpResponse response = co_await answer(std::move(arrived->request));
      keep_alive = arrived->keep_alive && keeps_alive_;
      if (!connection->is_dropped()) {
        std::string head = encode_http_head(response, keep_alive);
        write_http_message(stream, std::move(head),
                           is_head ? std::string() : std::move(response.body));
      }
    }
    --connection->responses_pending;
    if (!co_await connection->flush()) {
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
