#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "broker/http/http.h"
#include "broker/runtime/port.h"

namespace cuvee {

/// The limit on a head includes the request line, so it also bounds SQL that is sent by GET.
inline constexpr std::size_t http_head_size_max = 1 << 20;

inline constexpr std::size_t http_headers_max = 200;

struct HttpBodyLimits {
  std::size_t size_max = 16 << 20;
  /// Requests to these paths upload a file, and are bounded by `upload_size_max` instead.
  std::vector<std::string> upload_paths;
  std::size_t upload_size_max = std::size_t{1} << 30;
};

struct ArrivedRequest {
  HttpRequest request;
  bool keep_alive = false;
};

/// Reads one request, which must begin by `deadline`, and answers `Expect: 100-continue`.
/// Failure::invalid and Failure::too_large are the sender's fault. `limits` must outlive the task.
Task<Result<ArrivedRequest>> read_http_request(PortConnection& connection,
                                               const HttpBodyLimits& limits, Instant deadline);
Task<Result<HttpResponse>> read_http_response(Stream& stream, bool to_head_request,
                                              std::size_t body_size_max, Instant deadline);

/// Fails if the method, the target or a header has a character that would break the message's
/// framing.
[[nodiscard]] Result<std::string> encode_http_head(const HttpRequest& request, const Address& host);
[[nodiscard]] std::string encode_http_head(const HttpResponse& response, bool keep_alive);
/// Writes a short body in one piece with its head, and a long body separately, without copying it.
void write_http_message(Stream& stream, std::string head, std::string body);

}  // namespace cuvee
