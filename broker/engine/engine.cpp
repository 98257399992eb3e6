#include "broker/engine/engine.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include "broker/engine/stages.h"

namespace cuvee {

Engine::Engine(Runtime& runtime, EngineSettings settings)
    : runtime_(runtime),
      settings_(std::move(settings)),
      last_query_id_(first_id(runtime, "query ids")),
      quotas_(settings_.link.broker_id),
      servers_(runtime, settings_.link) {}

Task<Result<BrokerResponse, Rejection>> Engine::run(QueryRequest request,
                                                    FederationView federation) {
  const std::int64_t id = ++last_query_id_;
  runtime_.mark({.kind = EventKind::query_begin, .query_id = id, .tag = request.tag});
  ++running_queries_;
  const absl::Cleanup leave = [this] {
    --running_queries_;
    ended_.notify();
  };

  Result<BrokerResponse, Rejection> response = BrokerResponse();
  if (running_queries_ > settings_.running_queries_max) {
    response = begin_response(id);
    response->errors.push_back(
        named_error(ErrorCode::too_many_requests,
                    fmt::format("This broker is at its limit of {} running queries "
                                "(cuvee.broker.max.running.queries)",
                                settings_.running_queries_max)));
  } else {
    response = co_await run_cancellably(id, std::move(request), std::move(federation));
  }
  runtime_.mark({.kind = EventKind::query_end, .query_id = id});
  co_return response;
}

BrokerResponse Engine::begin_response(std::int64_t id) const {
  return {.request_id = std::to_string(id), .broker_id = settings_.link.broker_id};
}

Task<Engine::Outcome> Engine::run_cancellably(std::int64_t id, QueryRequest request,
                                              FederationView federation) {
  RunningQuery query{.id = id, .sql = request.sql};
  Outcome outcome = BrokerResponse();
  Scope work(runtime_);
  query.work = &work;
  work.spawn(work_on(query, answer_query(*this, query, std::move(request), std::move(federation)),
                     outcome));
  co_await work.join();
  query.receipts->has_query_ended = true;
  query.receipts->changed.notify();
  if (!query.is_cancelled) {
    co_return outcome;
  }
  BrokerResponse cancelled = begin_response(id);
  cancelled.errors.push_back(named_error(ErrorCode::query_cancellation, "Cancelled by request"));
  cancelled.client_request_id = query.client_id;
  cancelled.time_used_ms = outcome ? outcome->time_used_ms : 0;
  co_return cancelled;
}

Task<> Engine::work_on(RunningQuery& query, Task<Outcome> answer, Outcome& outcome) {
  running_.emplace(query.id, &query);
  const absl::Cleanup leave = [this, &query] {
    running_.erase(query.id);
    client_ids_.erase({query.client_id.value_or(""), query.id});
  };
  outcome = co_await answer;
}

void Engine::note_client_id(const RunningQuery& query) {
  if (query.client_id) {
    client_ids_.emplace(*query.client_id, query.id);
  }
}

std::vector<RunningQuery*> Engine::find_running(const std::string& id, bool is_client_id) const {
  std::vector<RunningQuery*> found;
  if (is_client_id) {
    for (auto entry = client_ids_.lower_bound({id, INT64_MIN});
         entry != client_ids_.end() && entry->first == id; ++entry) {
      found.push_back(running_.at(entry->second));
    }
  } else if (std::int64_t number = 0; absl::SimpleAtoi(id, &number) &&
                                      std::to_string(number) == id && running_.contains(number)) {
    found.push_back(running_.at(number));
  }
  return found;
}

void Engine::cancel(RunningQuery& query) {
  const std::string id = std::to_string(query.id);
  query.is_cancelled = true;
  query.work->cancel();
  runtime_.mark({.kind = EventKind::query_cancel, .query_id = query.id});
  runtime_.log(LogLevel::info, fmt::format("Cancelling query {} (request {})",
                                           absl::CHexEscape(query.client_id.value_or(id)), id));
}

}  // namespace cuvee
