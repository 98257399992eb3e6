#include "sim/serve/web_pages.h"

#include "broker/base/text.h"

namespace cuvee::sim {
namespace {

bool is_own_host(std::string_view host_and_port, std::string_view own_name) {
  // A host with brackets or only digits is an IP address, which DNS rebinding cannot affect.
  const std::string_view host = host_and_port.substr(0, host_and_port.find(':'));
  return host.starts_with('[') || host.find_first_not_of("0123456789.") == std::string_view::npos ||
         equals_ignoring_case(host, "localhost") || equals_ignoring_case(host, own_name);
}

/// Whether a browser sends a CORS preflight before it posts this content type to another site.
bool needs_preflight(std::string_view content_type) {
  const std::string type = to_lower(trim(content_type.substr(0, content_type.find(';'))));
  return type == "application/json" || type == "application/yaml" ||
         type == "application/octet-stream";
}

}  // namespace

std::optional<HttpRefusal> refuse_web_pages(const HttpRequest& request, std::string_view own_name,
                                            bool is_allowed_page) {
  if (!is_allowed_page &&
      (request.header("Origin") || request.header("Sec-Fetch-Site").value_or("none") != "none")) {
    return HttpRefusal{403,
                       "requests from web pages are refused, unless --allow-origin names the page"};
  }
  if (!is_own_host(request.header("Host").value_or(""), own_name)) {
    return HttpRefusal{403,
                       "the Host must be localhost, an IP address or the name after --advertise"};
  }
  if (!is_allowed_page && request.method == "POST" &&
      !needs_preflight(request.header("Content-Type").value_or(""))) {
    return HttpRefusal{415,
                       "the Content-Type must be application/json, application/yaml or "
                       "application/octet-stream"};
  }
  return std::nullopt;
}

}  // namespace cuvee::sim
