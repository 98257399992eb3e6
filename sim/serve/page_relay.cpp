#include "sim/serve/web_pages.h"

#include <fmt/format.h>

#include <array>

#include "broker/base/text.h"
#include "sim/format/references.h"

namespace cuvee::sim {
namespace {

constexpr std::array relayed_request_fields = {"Authorization", "Content-Type", "Database",
                                               "Pinot-Use-Http-Status-For-Errors"};

}  // namespace

Status check_origin(std::string_view origin) {
  const std::string_view host = origin.substr(origin.starts_with("https://")  ? 8
                                              : origin.starts_with("http://") ? 7
                                                                              : origin.size());
  if (host.empty() ||
      host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.:[]") != std::string::npos) {
    return invalid(
        fmt::format("--allow-origin takes one origin in small letters and with no path, such as "
                    "http://localhost:8080, and not '{}'",
                    origin));
  }
  return {};
}

Result<Step> relayed_call(const HttpRequest& request, const Roster& roster) {
  const std::string_view rest = std::string_view(request.target).substr(relay_prefix.size());
  const std::size_t path = rest.find('/', rest.find('/') + 1);
  CUVEE_ASSIGN(const Roster::Member* node, roster.find(rest.substr(0, path)));
  if (path == std::string::npos || (node->role != Role::broker && node->role != Role::controller)) {
    return invalid("only a path of a broker or a controller can be relayed");
  }
  HttpStep call{.method = request.method,
                .path = escape_references(rest.substr(path)),
                .at = node->name,
                .body = escape_references(request.body)};
  for (const char* name : relayed_request_fields) {
    if (const auto value = request.header(name)) {
      call.headers[name] = escape_references(*value);
    }
  }
  return Step{.action = std::move(call)};
}

HttpResponse relayed_reply(HttpResponse response) {
  std::erase_if(response.headers, [](const auto& field) {
    return !equals_ignoring_case(field.first, "Content-Type") &&
           !equals_ignoring_case(field.first, "X-Pinot-Error-Code");
  });
  return response;
}

HttpResponse with_cors_headers(const std::string& origin, HttpResponse response) {
  response.headers.insert(
      response.headers.end(),
      {{"Access-Control-Allow-Origin", origin},
       {"Access-Control-Allow-Methods", "GET, POST, PUT, DELETE"},
       {"Access-Control-Allow-Headers", fmt::to_string(fmt::join(relayed_request_fields, ", "))},
       {"Access-Control-Expose-Headers", "X-Pinot-Error-Code"},
       {"Vary", "Origin"}});
  return response;
}

}  // namespace cuvee::sim
