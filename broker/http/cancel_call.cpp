#include "broker/http/cancel_call.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "broker/base/json.h"
#include "broker/base/text.h"
#include "broker/http/http_client.h"

namespace cuvee {
namespace {

constexpr std::int64_t call_timeout_ms_max = 3'600'000;
constexpr std::size_t refusal_shown_max = 300;
/// In the order of CancelCall::Reach.
constexpr std::array<std::string_view, 3> reach_names = {"none", "remotes", "cluster"};

Result<CancelOutcome> read_cancel_outcome(const Result<HttpResponse>& response,
                                          bool gave_credentials) {
  if (!response) {
    return response.error();
  }
  if (response->status == 401 && !gave_credentials) {
    return invalid("HTTP 401; credentials go only to the clusters in cuvee.cancel.trusted.remotes");
  }
  if (response->status != 200) {
    return invalid(
        fmt::format("HTTP {}: {}", response->status, response->body.substr(0, refusal_shown_max)));
  }
  CUVEE_ASSIGN(const Json json, parse_json(response->body));
  try {
    CancelOutcome outcome;
    json.at("queries").get_to(outcome.queries);
    json.at("servers").get_to(outcome.servers);
    json.at("brokers").get_to(outcome.brokers);
    json.at("unconfirmed").get_to(outcome.unconfirmed);
    outcome.queries = std::clamp<std::int64_t>(outcome.queries, 0, INT32_MAX);
    return outcome;
  } catch (const Json::exception& error) {
    return invalid(fmt::format("its reply cannot be read: {}", error.what()));
  }
}

/// The call and the outcome belong to the task that spawns this one.
Task<> forward_to_broker(Runtime& runtime, const CancelCall& call, BrokerContact broker,
                         CancelOutcome& outcome) {
  const std::int64_t time_left_ms = to_milliseconds(call.deadline - runtime.now());
  // Pinot's brokers have no /queryClient, so none of them can act on this.
  HttpRequest request{.method = "DELETE",
                      .target = fmt::format("/{}/{}?one={}&reach={}&timeoutMs={}",
                                            call.is_client_id ? "queryClient" : "query",
                                            url_encode(call.id), call.stops_at_one,
                                            reach_names.at(static_cast<std::size_t>(broker.reach)),
                                            std::max<std::int64_t>(time_left_ms, 1)),
                      .headers = call.headers};
  if (!broker.gets_credentials) {
    std::erase_if(request.headers,
                  [](const auto& header) { return header.first == "Authorization"; });
  }
  Result<CancelOutcome> theirs =
      read_cancel_outcome(co_await http_call(runtime, broker.address, std::move(request),
                                             call.deadline, short_response_size_max),
                          broker.gets_credentials);
  if (theirs) {
    outcome.add(*std::move(theirs));
  } else if (broker.is_known_live || theirs.error().kind == Failure::timed_out) {
    outcome.add({.unconfirmed = {{broker.id, theirs.error().message}}});
  }
}

}  // namespace

Result<Duration> call_timeout_of(const HttpRequest& request) {
  const std::string text = request.parameter("timeoutMs").value_or("3000");
  std::int64_t timeout_ms = 0;
  if (!absl::SimpleAtoi(text, &timeout_ms) || timeout_ms < 1) {
    return invalid(fmt::format("timeoutMs must be a number above 0, not '{}'", text));
  }
  // Each hop keeps a fifth of the time, so that it can still report who did not answer.
  return Duration(1ms * std::min(timeout_ms, call_timeout_ms_max)) * 4 / 5;
}

HttpFields forwarded_headers(const HttpRequest& request) {
  HttpFields headers;
  for (const char* name : {"Authorization", "Database"}) {
    if (const auto value = request.header(name)) {
      headers.emplace_back(name, *value);
    }
  }
  return headers;
}

Result<CancelCall> CancelCall::read(const HttpRequest& request, bool is_client_id, Instant now) {
  const auto is_set = [&](std::string_view name) {
    return equals_ignoring_case(request.parameter(name).value_or(""), "true");
  };
  CUVEE_ASSIGN(const Duration timeout, call_timeout_of(request));
  const std::optional<std::string> reach = request.parameter("reach");
  const auto* named = std::ranges::find(reach_names, reach.value_or("cluster"));
  if (named == reach_names.end()) {
    return invalid("reach must be none, remotes or cluster");
  }
  return CancelCall{.id = request.path_value("id"),
                    .is_client_id = is_client_id || is_set("client"),
                    .is_verbose = is_set("verbose"),
                    .stops_at_one = is_set("one"),
                    .is_forwarded = reach.has_value(),
                    .reach = static_cast<Reach>(named - reach_names.begin()),
                    .deadline = now + timeout,
                    .headers = forwarded_headers(request)};
}

void CancelOutcome::add(CancelOutcome other) {
  queries += other.queries;
  for (const auto& [server, status] : other.servers) {
    servers[server] = std::max(servers[server], status);
  }
  brokers.merge(other.brokers);
  unconfirmed.merge(other.unconfirmed);
  // Every local broker calls each remote one, so one confirmation from a remote broker is enough.
  std::erase_if(unconfirmed, [this](const auto& entry) { return brokers.contains(entry.first); });
}

HttpResponse CancelOutcome::to_response(const CancelCall& call, std::string_view where) const {
  if (call.is_forwarded) {
    return json_response(200, dump_json({{"queries", queries},
                                         {"servers", servers},
                                         {"brokers", brokers},
                                         {"unconfirmed", unconfirmed}}));
  }
  const std::string_view what = call.is_client_id ? "client query" : "query";
  int status = 200;
  std::string text = fmt::format("Cancelled {}: {}", what, call.id);
  if (queries == 0 && brokers.empty() && !unconfirmed.empty()) {
    status = 500;
    text = fmt::format("Failed to cancel {}: {}", what, call.id);
  } else if (queries == 0) {
    status = 404;
    text = fmt::format("{}: {} not found on {}", call.is_client_id ? "Client query" : "Query",
                       call.id, where);
  } else if (call.is_verbose) {
    text += fmt::format(" with responses from servers: {{{}}}",
                        absl::StrJoin(servers, ", ", absl::PairFormatter("=")));
  }
  for (const auto& [name, why] : unconfirmed) {
    text += fmt::format("\nNot confirmed by {}: {}", name, why);
  }
  return text_response(status, std::move(text));
}

Task<CancelOutcome> forward_cancel(Runtime& runtime, CancelCall call,
                                   std::vector<BrokerContact> brokers) {
  CancelOutcome outcome;
  Scope calls(runtime);
  for (BrokerContact& broker : brokers) {
    if (!call.stops_at_one) {
      calls.spawn(forward_to_broker(runtime, call, std::move(broker), outcome));
    } else if (outcome.queries == 0 && runtime.now() < call.deadline) {
      co_await forward_to_broker(runtime, call, std::move(broker), outcome);
    } else if (outcome.queries == 0) {
      outcome.add({.unconfirmed = {{broker.id, "no time was left to ask it"}}});
    }
  }
  co_await calls.join();
  co_return outcome;
}

}  // namespace cuvee
