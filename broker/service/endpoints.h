#pragma once

#include <string>
#include <vector>

#include "broker/engine/engine.h"
#include "broker/http/http.h"
#include "broker/http/http_router.h"
#include "broker/service/clusters.h"
#include "broker/service/metrics.h"

namespace cuvee {

/// The broker's HTTP API. It authenticates each request, and passes queries to the engine and the
/// rest to the handlers of this folder. Until open() it answers everything with HTTP 503, since the
/// cluster's config may yet ask for authentication.
class Endpoints {
 public:
  Endpoints(Runtime& runtime, const Clusters& clusters);

  /// The engine must outlive the requests.
  void open(Engine& engine, AccessRules access, std::vector<std::string> trusted_remotes);
  /// /health fails from now on, so that balancers turn away. All else is served as before.
  void begin_shutdown() { is_shutting_down_ = true; }
  /// Running queries go on, and can be listed and cancelled; other requests get HTTP 503.
  void close() { is_open_ = false; }
  [[nodiscard]] bool is_open() const { return is_open_; }
  [[nodiscard]] const HttpRouter& router() const { return router_; }

  Task<HttpResponse> answer(HttpRequest request);

 private:
  void add_query_routes();
  void add_cancel_routes();
  void add_debug_routes();
  void add_status_routes();
  Task<HttpResponse> query(HttpRequest request, bool is_multi_stage);
  [[nodiscard]] const Principal* caller(const HttpRequest& request) const;

  Runtime& runtime_;
  const Clusters& clusters_;
  const Instant started_;
  const TimeOfDay start_time_;
  bool is_open_ = false;
  bool is_shutting_down_ = false;
  Engine* engine_ = nullptr;
  AccessRules access_;
  std::vector<std::string> trusted_remotes_;
  Metrics metrics_;
  HttpRouter router_;
};

/// Reads a query from the parameters of a GET or the JSON body of a POST, and from the headers.
[[nodiscard]] Result<QueryRequest> read_query_request(const HttpRequest& request);

/// Writes a response, with Pinot's X-Pinot-Error-Code header. The status is 200 unless
/// `status_tells_errors`.
[[nodiscard]] HttpResponse to_http_response(const BrokerResponse& response,
                                            bool status_tells_errors);

}  // namespace cuvee
