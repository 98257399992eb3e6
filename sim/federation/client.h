#pragma once

#include <optional>
#include <string>

#include "broker/http/http.h"
#include "sim/federation/federation.h"

// Requests to a federation, from outside it.

namespace cuvee::sim {

/// A response with any status, or an error if no reply came.
using HttpResult = Result<HttpResponse>;

/// How long the client waits for a reply, unless a query's own timeout is longer.
inline constexpr Duration client_timeout = 60s;

/// The node named, or else the first cluster's first node of that role.
[[nodiscard]] std::string node_or_first(const Federation& federation, const std::string& node,
                                        Role role);

/// Sends the query with `tag` in the header X-Request-Id.
Task<HttpResult> send_query(Federation& federation, QueryStep query, std::string tag);
/// Sends the request, with `tag` in the header X-Request-Id unless that is empty.
Task<HttpResult> send_request(Federation& federation, HttpStep request, std::string tag = {});

/// The query that a request puts to a broker, or to a controller's /sql. Gives nothing for any
/// other request.
[[nodiscard]] std::optional<QueryStep> query_in(const HttpStep& request);

}  // namespace cuvee::sim
