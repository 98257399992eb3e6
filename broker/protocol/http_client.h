#pragma once

#include "broker/protocol/http.h"
#include "broker/runtime/runtime.h"

namespace cuvee {

/// One request on a connection of its own. Any status is a value; an error means no response.
Task<Result<HttpResponse>> http_call(Runtime& runtime, Address address, HttpRequest request,
                                     Instant deadline);

}  // namespace cuvee
