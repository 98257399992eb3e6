#pragma once

#include <string>
#include <vector>

#include "broker/http/http_server.h"

namespace cuvee {

/// Picks a handler by method and path. Where two routes fit, a literal part beats a `{name}`.
/// HEAD is served as GET. Anything else gets Pinot's JSON for HTTP 404 or 405.
class HttpRouter {
 public:
  using PlainHandler = std::function<HttpResponse(const HttpRequest&)>;

  struct Route {
    std::string method;
    std::string pattern;  ///< Such as "/tables/{table}/state".
    std::vector<std::string> parts;
    HttpHandler handler;
  };

  void add(std::string method, std::string pattern, HttpHandler handler);
  /// Adds a route whose handler never waits.
  void add(std::string method, std::string pattern, PlainHandler handler);

  Task<HttpResponse> route(HttpRequest request) const;
  /// The router as the handler of an HttpServer, which the router must outlive.
  [[nodiscard]] HttpHandler handler() const;
  [[nodiscard]] const std::vector<Route>& routes() const { return routes_; }

 private:
  std::vector<Route> routes_;
};

/// Makes Pinot's error body: `{"code":404,"error":"..."}`.
[[nodiscard]] HttpResponse error_response(int status, std::string_view message);

}  // namespace cuvee
