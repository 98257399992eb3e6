#pragma once

#include <optional>
#include <string_view>

#include "broker/http/http.h"
#include "sim/faults/roster.h"
#include "sim/format/step.h"

namespace cuvee::sim {

struct HttpRefusal {
  int status;
  std::string_view reason;
};

/// Refuses the requests that a web page could make a browser send: a request that states its
/// origin, a request for a host name that DNS rebinding may have pointed at this machine, and a
/// POST that a form could make. `own_name` is the one host name allowed beside localhost. A page
/// that the user has allowed is held only to the rule on host names.
[[nodiscard]] std::optional<HttpRefusal> refuse_web_pages(const HttpRequest& request,
                                                          std::string_view own_name,
                                                          bool is_allowed_page);

// A browser lets a page, such as Swagger UI, read only from ports that allow its origin by CORS.
// The control port allows the one origin that the user names, and relays its calls to the nodes.

/// "/nodes/east/broker1/query/sql" is "/query/sql" at east/broker1.
inline constexpr std::string_view relay_prefix = "/nodes/";

/// Checks that the origin has the form that a browser sends: a scheme, a host and perhaps a port.
[[nodiscard]] Status check_origin(std::string_view origin);
/// Gives the step that makes the call. The request's path must begin with relay_prefix.
[[nodiscard]] Result<Step> relayed_call(const HttpRequest& request, const Roster& roster);
/// Removes the headers that belong to the node's connection.
[[nodiscard]] HttpResponse relayed_reply(HttpResponse response);
/// Adds the CORS headers that let `origin` send our headers and read the response.
[[nodiscard]] HttpResponse with_cors_headers(const std::string& origin, HttpResponse response);

}  // namespace cuvee::sim
