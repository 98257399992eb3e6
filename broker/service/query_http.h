#pragma once

#include "broker/engine/engine.h"
#include "broker/http/http.h"

namespace cuvee {

/// Reads a query from the parameters of a GET or the JSON body of a POST, and from the headers.
[[nodiscard]] Result<QueryRequest> read_query_request(const HttpRequest& request);

/// Writes a response, with Pinot's X-Pinot-Error-Code header. The status is 200 unless
/// `status_tells_errors`.
[[nodiscard]] HttpResponse to_http_response(const BrokerResponse& response,
                                            bool status_tells_errors);

}  // namespace cuvee
