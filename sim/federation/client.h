#pragma once

#include <string>

#include "broker/protocol/http.h"
#include "sim/federation/federation.h"

// Requests to a federation, from outside it. Any status is a value; an error means no reply came.

namespace cuvee::sim {

using Reply = Result<HttpResponse>;

/// How long the client waits for a reply, unless a query's own timeout is longer.
inline constexpr Duration client_patience = 60s;

/// The node named, or else the first cluster's first node of that role.
[[nodiscard]] std::string node_or_first(const Federation& federation, const std::string& node,
                                        Role role);

/// `tag` goes in the header X-Request-Id.
Task<Reply> send_query(Federation& federation, QueryStep query, std::string tag);
Task<Reply> send_request(Federation& federation, HttpStep request);

}  // namespace cuvee::sim
