#include "broker/service/endpoints.h"

#include <absl/time/time.h>

#include "broker/base/text.h"
#include "broker/compute/query_step.h"
#include "broker/service/cancel_http.h"
#include "broker/service/debug_http.h"

namespace cuvee {

Endpoints::Endpoints(Runtime& runtime, const Clusters& clusters)
    : runtime_(runtime),
      clusters_(clusters),
      started_(runtime.now()),
      start_time_(runtime.time_of_day()) {
  add_query_routes();
  add_cancel_routes();
  add_debug_routes();
  add_status_routes();
}

void Endpoints::open(Engine& engine, AccessRules access, std::vector<std::string> trusted_remotes) {
  engine_ = &engine;
  access_ = std::move(access);
  trusted_remotes_ = std::move(trusted_remotes);
  is_open_ = true;
}

Task<HttpResponse> Endpoints::answer(HttpRequest request) {
  const bool is_about_running_queries =
      engine_ != nullptr && (request.method == "DELETE" || request.path() == "/queries");
  const bool is_health_check = request.path() == "/health";
  if ((!is_open_ && !is_about_running_queries) || (is_shutting_down_ && is_health_check)) {
    co_return error_response(503, is_shutting_down_ ? "Pinot broker status is SHUTTING_DOWN"
                                                    : "Pinot broker status is STARTING");
  }
  if (!is_health_check && caller(request) == nullptr) {
    HttpResponse refusal = error_response(401, "HTTP 401 Unauthorized");
    refusal.headers.emplace_back("WWW-Authenticate", "Basic");
    co_return refusal;
  }
  co_return co_await router_.route(std::move(request));
}

void Endpoints::add_query_routes() {
  for (const char* method : {"GET", "POST"}) {
    router_.add(method, "/query/sql",
                [this](HttpRequest request) { return query(std::move(request), false); });
    router_.add(method, "/query",
                [this](HttpRequest request) { return query(std::move(request), true); });
  }
}

void Endpoints::add_cancel_routes() {
  const auto canceller = [this](const HttpRequest& request) {
    return Canceller(*engine_, *caller(request), request);
  };
  router_.add("GET", "/queries",
              [canceller](const HttpRequest& request) { return canceller(request).list(); });
  for (const std::string path : {"/query", "/queryClient", "/clientQuery"}) {
    router_.add("DELETE", path + "/{id}",
                [this, canceller, is_client_id = path != "/query"](const HttpRequest& request) {
                  return Canceller::cancel(canceller(request), clusters_.view(), trusted_remotes_,
                                           is_client_id);
                });
  }
}

void Endpoints::add_debug_routes() {
  const auto debugger = [this](const HttpRequest& request) {
    return RoutingDebugger(engine_->settings(), clusters_.view(), request, *caller(request));
  };
  router_.add("GET", "/debug/routingTable/{table}", [debugger](const HttpRequest& request) {
    return debugger(request).routing_table(request.path_value("table"));
  });
  router_.add("GET", "/debug/routingTable/sql", [debugger](const HttpRequest& request) {
    return debugger(request).routing_table_for_query(request.parameter("query").value_or(""));
  });
  router_.add("GET", "/debug/timeBoundary/{table}", [debugger](const HttpRequest& request) {
    return debugger(request).time_boundary(request.path_value("table"));
  });
}

void Endpoints::add_status_routes() {
  router_.add("GET", "/health", [](const HttpRequest&) { return text_response(200, "OK"); });
  router_.add("GET", "/uptime", [this](const HttpRequest&) {
    return text_response(200, std::to_string((runtime_.now() - started_) / 1s));
  });
  router_.add("GET", "/start-time", [this](const HttpRequest&) {
    const absl::Time time = absl::FromUnixMillis(start_time_.time_since_epoch().count());
    return text_response(200, absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", time, absl::UTCTimeZone()));
  });
  router_.add("GET", "/metrics", [this](const HttpRequest&) {
    return text_response(200, metrics_.to_text(*engine_, clusters_.view()));
  });
}

Task<HttpResponse> Endpoints::query(HttpRequest request, bool is_multi_stage) {
  Result<QueryRequest> query = read_query_request(request);
  if (!query) {
    co_return text_response(500, query.error().message);
  }
  if (is_multi_stage) {
    query->options.emplace("useMultistageEngine", "true");
  }
  query->may_read = std::bind_front(&Principal::may_query, caller(request));
  Result<BrokerResponse, Rejection> response =
      co_await engine_->run(*std::move(query), clusters_.view());
  if (!response) {
    const auto& [status, message] = response.error();
    co_return status == 500 ? text_response(status, message) : error_response(status, message);
  }

  metrics_.count(*response);
  const bool status_tells_errors =
      equals_ignoring_case(request.header("Pinot-Use-Http-Status-For-Errors").value_or(""), "true");
  const std::size_t rows =
      response->rows ? weigh_rows(response->rows->row_count(), byte_size(*response->rows)) : 0;
  auto write = [response = *std::move(response), status_tells_errors](const StopFlag& stop) {
    return run_query_step({.stop = &stop}, [&] {
      return QueryResult<HttpResponse>(to_http_response(response, status_tells_errors));
    });
  };
  Result<QueryResult<HttpResponse>> written =
      co_await runtime_.offload(rows, never, std::move(write));
  if (!written || !*written) {
    co_return error_response(503, written ? written->error().message : written.error().message);
  }
  co_return std::move(**written);
}

const Principal* Endpoints::caller(const HttpRequest& request) const {
  return access_.authenticate(request.header("Authorization").value_or(""));
}

}  // namespace cuvee
