#pragma once

#include "broker/protocol/http.h"
#include "broker/runtime/runtime.h"

namespace cuvee {

/// For a call that is answered in a few lines, so that a bad peer cannot make much of it.
inline constexpr std::size_t short_response_size_max = 1 << 20;

/// One request on a connection of its own. Any status is a value; an error means no response.
Task<Result<HttpResponse>> http_call(Runtime& runtime, Address address, HttpRequest request,
                                     Instant deadline, std::size_t response_size_max = 1 << 30);

}  // namespace cuvee
