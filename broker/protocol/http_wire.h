#pragma once

#include <cstddef>
#include <string>

#include "broker/protocol/http.h"
#include "broker/runtime/stream.h"

namespace cuvee {

/// Holds the request line too, so it bounds SQL sent by GET.
inline constexpr std::size_t http_head_size_max = 1 << 20;

struct ArrivedRequest {
  HttpRequest request;
  bool keep_alive = false;
};

/// Reads one request, answering `Expect: 100-continue`. Failure::invalid and Failure::too_large
/// are the sender's fault. It gives up when no byte has come for `silence_max`.
Task<Result<ArrivedRequest>> read_http_request(Runtime& runtime, Stream& stream,
                                               std::size_t body_size_max, Duration silence_max);
Task<Result<HttpResponse>> read_http_response(Stream& stream, bool to_head_request,
                                              std::size_t body_size_max, Instant deadline);

/// Fails if the method, the target or a header would not stay in its place on the wire.
[[nodiscard]] Result<std::string> encode_http_request(const HttpRequest& request,
                                                      const Address& host);
[[nodiscard]] std::string encode_http_response(const HttpResponse& response, bool keep_alive,
                                               bool to_head_request);

}  // namespace cuvee
