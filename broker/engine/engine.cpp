#include "broker/engine/engine.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include "broker/engine/query_run.h"

namespace cuvee {

Engine::Engine(Runtime& runtime, EngineSettings settings)
    : runtime_(runtime),
      settings_(std::move(settings)),
      last_query_id_(first_id(runtime, "query ids")),
      servers_(runtime, settings_.link) {}

Task<Result<BrokerResponse, Rejection>> Engine::run(QueryRequest request,
                                                    FederationView federation) {
  const std::int64_t id = ++last_query_id_;
  const std::string id_text = std::to_string(id);
  runtime_.mark("query.begin", request.tag.empty() ? id_text : id_text + " " + request.tag);
  ++running_queries_;
  const absl::Cleanup leave = [this] {
    --running_queries_;
    ended_.notify();
  };

  Result<BrokerResponse, Rejection> response = BrokerResponse();
  if (running_queries_ > settings_.running_queries_max) {
    response->errors.push_back(
        named_error(ErrorCode::too_many_requests,
                    fmt::format("This broker is at its limit of {} running queries "
                                "(cuvee.broker.max.running.queries)",
                                settings_.running_queries_max)));
  } else {
    QueryRun query(*this, id, std::move(request), std::move(federation));
    response = co_await query.answer();
  }
  if (response) {
    response->request_id = id_text;
    response->broker_id = settings_.link.broker_id;
  }
  runtime_.mark("query.end", id_text);
  co_return response;
}

}  // namespace cuvee
