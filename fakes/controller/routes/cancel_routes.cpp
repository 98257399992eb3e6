#include <absl/strings/str_join.h>

#include <set>

#include "broker/http/cancel_call.h"
#include "broker/http/http_client.h"
#include "fakes/controller/rest.h"

// The routes that list and cancel the brokers' queries.

namespace cuvee::fakes {
namespace {

/// All registered brokers, live or not: a broker that has lost its session goes on answering
/// queries.
Task<RestResult<std::vector<BrokerContact>>> registered_brokers(Transaction& store) {
  CUVEE_CO_ASSIGN(const auto instances, co_await all_instances(store));
  std::vector<BrokerContact> brokers;
  for (const InstanceConfig& instance : instances) {
    if (instance_type_of(instance.id) == InstanceType::broker) {
      brokers.push_back({instance.id, instance.address, CancelCall::Reach::remotes});
    }
  }
  co_return brokers;
}

struct QueryListing {
  Json queries = Json::object();
  std::set<std::string> unanswered;
  NameMap<std::string> refusals;
};

Task<> ask_for_queries(Runtime& runtime, BrokerContact broker, HttpRequest request,
                       Instant deadline, QueryListing& listing) {
  const auto response = co_await http_call(runtime, broker.address, std::move(request), deadline);
  // A broker gives 503 while it starts.
  if (!response || response->status == 503) {
    listing.unanswered.insert(broker.id);
  } else if (Result<Json> json = parse_json(response->body); json && response->status == 200) {
    listing.queries[broker.id] = *std::move(json);
  } else {
    listing.refusals[broker.id] = response->body;
  }
}

Task<RestReply> list_running_queries(Transaction& store, const HttpRequest& request) {
  Runtime& runtime = store.context().runtime;
  CUVEE_CO_ASSIGN(const Duration timeout, or_refuse(400, call_timeout_of(request)));
  const Instant deadline = runtime.now() + timeout;
  CUVEE_CO_ASSIGN(const auto brokers, co_await registered_brokers(store));
  QueryListing listing;
  Scope calls(runtime);
  for (const BrokerContact& broker : brokers) {
    calls.spawn(ask_for_queries(runtime, broker,
                                {.target = "/queries", .headers = forwarded_headers(request)},
                                deadline, listing));
  }
  co_await calls.join();
  if (!listing.refusals.empty()) {
    co_return text_response(500,
                            "Failed to get running queries due to error: " +
                                absl::StrJoin(listing.refusals, "\n", absl::PairFormatter(": ")));
  }
  HttpResponse response = json_reply(listing.queries);
  if (!listing.unanswered.empty()) {
    response.headers.emplace_back("Cuvee-Unanswered-Brokers",
                                  absl::StrJoin(listing.unanswered, ", "));
  }
  co_return response;
}

Task<RestReply> cancel_by_internal_id(Transaction& store, const HttpRequest& request) {
  Runtime& runtime = store.context().runtime;
  CUVEE_CO_ASSIGN(const CancelCall call,
                  or_refuse(400, CancelCall::read(request, false, runtime.now())));
  CUVEE_CO_ASSIGN(auto brokers, co_await registered_brokers(store));
  const std::string& id = request.path_value("broker");
  std::erase_if(brokers, [&](const BrokerContact& broker) { return broker.id != id; });
  if (brokers.empty()) {
    co_return text_response(400, "Unknown broker: " + id);
  }
  const CancelOutcome outcome = co_await forward_cancel(runtime, call, std::move(brokers));
  co_return outcome.to_response(call, "the broker: " + id);
}

Task<RestReply> cancel_by_client_id(Transaction& store, const HttpRequest& request) {
  ControllerContext& context = store.context();
  CUVEE_CO_ASSIGN(CancelCall call,
                  or_refuse(400, CancelCall::read(request, true, context.runtime.now())));
  call.stops_at_one = call.stops_at_one || context.settings.cancels_one_duplicate;
  CUVEE_CO_ASSIGN(auto brokers, co_await registered_brokers(store));
  const CancelOutcome outcome = co_await forward_cancel(context.runtime, call, std::move(brokers));
  co_return outcome.to_response(call, "any broker");
}

}  // namespace

void add_cancel_routes(RestApi& rest) {
  rest.add("GET", "/queries", list_running_queries);
  rest.add("DELETE", "/query/{broker}/{id}", cancel_by_internal_id);
  rest.add("DELETE", "/queryClient/{id}", cancel_by_client_id);
  rest.add("DELETE", "/clientQuery/{id}", cancel_by_client_id);
}

}  // namespace cuvee::fakes
