#include "broker/http/http_wire.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <iterator>

namespace cuvee {
namespace {

namespace beast = boost::beast;

/// Beast's parser, filling our own message.
template <class Message, bool IsRequest = std::is_same_v<Message, HttpRequest>>
class HttpParser final : public beast::http::basic_parser<IsRequest> {
 public:
  /// `limits` must outlive the parser.
  explicit HttpParser(const HttpBodyLimits& limits) : limits_(limits) {
    this->header_limit(http_head_size_max);
    this->body_limit(body_size_max_);
  }

  /// Consumes what the stream holds of this message.
  Status feed(Stream& stream) {
    beast::error_code error;
    while (!error && !this->is_done() && !stream.input().empty()) {
      const std::string_view input = stream.input();
      const bool was_in_head = !this->is_header_done();
      const std::size_t size =
          this->put(boost::asio::const_buffer(input.data(), input.size()), error);
      stream.consume(size);
      taken += size;
      head_size_ += was_in_head ? size : 0;
    }
    if (message.headers.size() > http_headers_max) {
      return Error{Failure::too_large,
                   fmt::format("the HTTP head is over the limit of {} headers", http_headers_max)};
    }
    if (error == beast::http::error::body_limit) {
      return Error{Failure::too_large,
                   fmt::format("the HTTP body is over the limit of {} bytes", body_size_max_)};
    }
    // Beast bounds neither a head that comes line by line, nor a chunk's header.
    const std::size_t unparsed = error == beast::http::error::need_more ? stream.input().size() : 0;
    if (error == beast::http::error::header_limit || head_size_ + unparsed > http_head_size_max) {
      return Error{Failure::too_large,
                   fmt::format("the HTTP head is over the limit of {} bytes", http_head_size_max)};
    }
    if (error && error != beast::http::error::need_more) {
      return invalid("malformed HTTP: " + error.message());
    }
    return {};
  }

  Message message;
  std::size_t taken = 0;  ///< Bytes consumed so far.

 private:
  using Text = beast::string_view;
  using Code = beast::error_code;

  void on_request_impl(beast::http::verb, Text method, Text target, int, Code&) override {
    if constexpr (IsRequest) {
      message.method = method;
      message.target = target;
      if (std::ranges::count(limits_.upload_paths, message.path()) > 0) {
        body_size_max_ = limits_.upload_size_max;
        this->body_limit(body_size_max_);
      }
    }
  }
  void on_response_impl(int status, Text, int, Code&) override {
    if constexpr (!IsRequest) {
      message.status = status;
    }
  }
  void on_field_impl(beast::http::field, Text name, Text value, Code& code) override {
    message.headers.emplace_back(name, value);
    if (message.headers.size() > http_headers_max) {
      code = beast::http::error::header_limit;
    }
  }
  std::size_t on_body_impl(Text bytes, Code&) override {
    make_room(message.body, message.body.size() + bytes.size(), this->content_length().value_or(0));
    message.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t, Text bytes, Code& code) override {
    return on_body_impl(bytes, code);
  }
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, Code&) override {}
  void on_chunk_header_impl(std::uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}

  const HttpBodyLimits& limits_;
  std::size_t body_size_max_ = limits_.size_max;
  std::size_t head_size_ = 0;
};

bool is_http_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char byte) {
    return absl::ascii_isgraph(byte) && byte != ':';
  });
}

bool is_http_line(std::string_view text) {
  return std::ranges::none_of(text,
                              [](char byte) { return absl::ascii_iscntrl(byte) && byte != '\t'; });
}

/// Whether a header describes only one hop, so that a forwarded message must not keep it.
bool is_framing_header(const std::string& name) {
  return std::ranges::any_of(
      std::array{"Content-Length", "Transfer-Encoding", "Connection", "Expect"},
      [&](const char* framing) { return absl::EqualsIgnoreCase(name, framing); });
}

void append_http_headers(std::string& output, const HttpFields& headers, std::size_t body_size,
                         bool keep_alive) {
  for (const auto& [name, value] : headers) {
    if (!is_framing_header(name)) {
      fmt::format_to(std::back_inserter(output), "{}: {}\r\n", name,
                     is_http_line(value) ? value : url_encode(value));
    }
  }
  fmt::format_to(std::back_inserter(output), "Content-Length: {}\r\nConnection: {}\r\n\r\n",
                 body_size, keep_alive ? "keep-alive" : "close");
}

}  // namespace

Task<Result<ArrivedRequest>> read_http_request(PortConnection& connection,
                                               const HttpBodyLimits& limits, Instant deadline) {
  Stream& stream = connection.stream();
  HttpParser<HttpRequest> parser(limits);
  bool continued = false;
  while (true) {
    CUVEE_CO_TRY(parser.feed(stream));
    if (parser.is_done()) {
      connection.accept_message(parser.taken);
      parser.message.peer = stream.peer();
      co_return ArrivedRequest{std::move(parser.message), parser.keep_alive()};
    }
    if (parser.is_header_done() && parser.message.header("Expect") &&
        !std::exchange(continued, true)) {
      stream.write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    CUVEE_CO_TRY(co_await connection.fill(parser.taken, deadline));
  }
}

Task<Result<HttpResponse>> read_http_response(Stream& stream, bool to_head_request,
                                              std::size_t body_size_max, Instant deadline) {
  const HttpBodyLimits limits{body_size_max};
  HttpParser<HttpResponse> parser(limits);
  parser.skip(to_head_request);
  while (true) {
    CUVEE_CO_TRY(parser.feed(stream));
    if (parser.is_done()) {
      co_return std::move(parser.message);
    }
    if (const Status filled = co_await stream.fill(deadline); !filled) {
      if (filled.error().kind == Failure::closed && parser.is_header_done() && parser.need_eof()) {
        co_return std::move(parser.message);
      }
      co_return filled.error();
    }
  }
}

Result<std::string> encode_http_head(const HttpRequest& request, const Address& host) {
  if (!is_http_token(request.method) || !request.target.starts_with('/') ||
      !std::ranges::all_of(request.target, absl::ascii_isgraph)) {
    return invalid(fmt::format("'{} {}' is not a method and a percent-encoded path", request.method,
                               request.target));
  }
  for (const auto& [name, value] : request.headers) {
    if (!is_http_token(name) || !is_http_line(value)) {
      return invalid(fmt::format("the header '{}' holds a character that HTTP forbids", name));
    }
  }
  std::string output = fmt::format("{} {} HTTP/1.1\r\n", request.method, request.target);
  if (!request.header("Host")) {
    output += fmt::format("Host: {}\r\n", to_string(host));
  }
  append_http_headers(output, request.headers, request.body.size(), false);
  return output;
}

std::string encode_http_head(const HttpResponse& response, bool keep_alive) {
  const auto reason = beast::http::obsolete_reason(beast::http::int_to_status(response.status));
  std::string output = fmt::format("HTTP/1.1 {} {}\r\n", response.status, std::string_view(reason));
  append_http_headers(output, response.headers, response.body.size(), keep_alive);
  return output;
}

void write_http_message(Stream& stream, std::string head, std::string body) {
  constexpr std::size_t short_body_max = 64 << 10;
  if (body.size() <= short_body_max) {
    stream.write(std::move(head) + body);
  } else {
    stream.write(std::move(head));
    stream.write(std::move(body));
  }
}

}  // namespace cuvee
