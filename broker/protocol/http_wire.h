#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "broker/protocol/http.h"
#include "broker/runtime/port.h"

namespace cuvee {

/// Holds the request line too, so it bounds SQL sent by GET.
inline constexpr std::size_t http_head_size_max = 1 << 20;

inline constexpr std::size_t http_headers_max = 200;

struct HttpBodyLimits {
  std::size_t size_max = 16 << 20;
  /// Requests to these take a file, and have the other limit.
  std::vector<std::string> upload_paths;
  std::size_t upload_size_max = std::size_t{1} << 30;
};

struct ArrivedRequest {
  HttpRequest request;
  bool keep_alive = false;
};

/// Reads one request, answering `Expect: 100-continue`. Failure::invalid and Failure::too_large
/// are the sender's fault. It must begin by the deadline. The limits must outlive the task.
Task<Result<ArrivedRequest>> read_http_request(Guest& guest, const HttpBodyLimits& limits,
                                               Instant deadline);
Task<Result<HttpResponse>> read_http_response(Stream& stream, bool to_head_request,
                                              std::size_t body_size_max, Instant deadline);

/// Fails if the method, the target or a header would not stay in its place on the wire.
[[nodiscard]] Result<std::string> encode_http_head(const HttpRequest& request, const Address& host);
[[nodiscard]] std::string encode_http_head(const HttpResponse& response, bool keep_alive);
/// A short body shares its head's packet, and a long one is not copied.
void write_http_message(Stream& stream, std::string head, std::string body);

}  // namespace cuvee
