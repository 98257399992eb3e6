#pragma once

#include "broker/http/http.h"
#include "broker/runtime/runtime.h"

namespace cuvee {

/// The limit for a response that should have a few lines, so that a bad peer cannot use much
/// memory.
inline constexpr std::size_t short_response_size_max = 1 << 20;

/// Sends one request on a connection of its own. Any HTTP status is a value, and an error means
/// that no response came.
Task<Result<HttpResponse>> http_call(Runtime& runtime, Address address, HttpRequest request,
                                     Instant deadline, std::size_t response_size_max = 1 << 30);

}  // namespace cuvee
