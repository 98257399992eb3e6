#pragma once

#include <string_view>

#include "broker/protocol/http.h"
#include "sim/faults/roster.h"
#include "sim/format/step.h"

// A browser lets a page, such as Swagger UI, read only from ports that give it leave. The control
// port gives that to the one origin that the user names, and passes its calls on to the nodes.

namespace cuvee::sim {

/// "/nodes/east/broker1/query/sql" is "/query/sql" at east/broker1.
inline constexpr std::string_view relay_prefix = "/nodes/";

/// It must be as a browser sends it: a scheme, a host and perhaps a port.
[[nodiscard]] Status check_origin(std::string_view origin);
/// The step that makes the call. Requires that its path begins with relay_prefix.
[[nodiscard]] Result<Step> relayed_call(const HttpRequest& request, const Roster& roster);
/// Without the fields that belong to the node's connection.
[[nodiscard]] HttpResponse relayed_reply(HttpResponse response);
/// With the fields that let that origin send our headers and read the response.
[[nodiscard]] HttpResponse with_leave_for(const std::string& origin, HttpResponse response);

}  // namespace cuvee::sim
