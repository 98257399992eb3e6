#include "broker/http/http_router.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/json.h"
#include "broker/base/text.h"

namespace cuvee {
namespace {

bool is_route_variable(const std::string& part) { return part.starts_with('{'); }

Task<HttpResponse> ready_response(HttpResponse response) { co_return response; }

}  // namespace

void HttpRouter::add(std::string method, std::string pattern, HttpHandler handler) {
  std::vector<std::string> parts = split(pattern, '/');
  routes_.push_back({std::move(method), std::move(pattern), std::move(parts), std::move(handler)});
}

void HttpRouter::add(std::string method, std::string pattern, PlainHandler handler) {
  add(std::move(method), std::move(pattern),
      HttpHandler([handler = std::move(handler)](const HttpRequest& request) {
        return ready_response(handler(request));
      }));
}

Task<HttpResponse> HttpRouter::route(HttpRequest request) const {
  std::vector<std::string> parts = split(request.path(), '/');
  std::ranges::transform(parts, parts.begin(), url_decode);
  const auto fits = [](const std::string& wanted, const std::string& given) {
    return is_route_variable(wanted) || wanted == given;
  };
  const Route* best = nullptr;
  bool path_known = false;
  for (const Route& route : routes_) {
    if (!std::ranges::equal(route.parts, parts, fits)) {
      continue;
    }
    path_known = true;
    if ((route.method == request.method || (route.method == "GET" && request.method == "HEAD")) &&
        (best == nullptr ||
         std::ranges::lexicographical_compare(route.parts, best->parts, {}, is_route_variable,
                                              is_route_variable))) {
      best = &route;
    }
  }
  if (best == nullptr) {
    co_return path_known ? error_response(405, "HTTP 405 Method Not Allowed")
                         : error_response(404, "HTTP 404 Not Found");
  }
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (const std::string& part = best->parts[index]; is_route_variable(part)) {
      request.path_values.emplace_back(part.substr(1, part.size() - 2), std::move(parts[index]));
    }
  }
  co_return co_await best->handler(std::move(request));
}

HttpHandler HttpRouter::handler() const {
  return [this](HttpRequest request) { return route(std::move(request)); };
}

HttpResponse error_response(int status, std::string_view message) {
  return json_response(status,
                       fmt::format(R"({{"code":{},"error":{}}})", status, dump_json(message)));
}

}  // namespace cuvee
