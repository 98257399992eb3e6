#include "broker/service/cancel_http.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/probe.h"
#include "broker/data/json_writer.h"

namespace cuvee {
namespace {

HttpResponse refuse_while_off(std::string_view doing) {
  return text_response(500, fmt::format("Failed to {} on the broker due to error: Query "
                                        "cancellation is not enabled on broker: set "
                                        "pinot.broker.enable.query.cancellation=true",
                                        doing));
}

/// Pinot's brokers are left out, since they would cancel in any database. One that is not live is
/// tried: it may have lost its session, or have started a moment ago.
void add_cuvee_brokers(const ClusterSnapshot& cluster, CancelCall::Reach reach, bool is_trusted,
                       std::string_view but, std::vector<BrokerContact>& brokers) {
  for (const auto& [id, instance] : cluster.instances.all()) {
    const auto live = cluster.live_instances.find(id);
    if (instance_type_of(id) == InstanceType::broker && id != but &&
        (!live || live->process.starts_with(own_process_prefix))) {
      brokers.push_back({id, instance->address, reach, live != nullptr, is_trusted});
    }
  }
}

/// The last state of a cluster that is unavailable will do: its brokers may still be in reach.
std::vector<BrokerContact> brokers_in_reach(const CancelCall& call,
                                            const FederationView& federation,
                                            std::string_view own_id,
                                            const std::vector<std::string>& trusted_remotes) {
  std::vector<BrokerContact> brokers;
  if (call.is_client_id && call.reach == CancelCall::Reach::cluster) {
    add_cuvee_brokers(*federation.local.snapshot, CancelCall::Reach::remotes, true, own_id,
                      brokers);
  }
  if (call.is_client_id && call.reach != CancelCall::Reach::none) {
    for (const ClusterView& remote : federation.remotes) {
      add_cuvee_brokers(*remote.snapshot, CancelCall::Reach::none,
                        std::ranges::count(trusted_remotes, remote.name) > 0, {}, brokers);
    }
  }
  return brokers;
}

void note_receipt(const CancelReceipts::Receipt& receipt, CancelOutcome& outcome) {
  const std::string server = to_string(receipt.server);
  const Result<int> status = receipt.status.value_or(to_error(Wake::timed_out));
  if (!status) {
    CUVEE_PROBE("cancel.server_out_of_reach");
    outcome.unconfirmed.emplace(server, status.error().message);
    return;
  }
  outcome.add({.servers = {{server, *status}}});
  if (*status != 200 && *status != 404) {
    outcome.unconfirmed.emplace(
        server,
        fmt::format("HTTP {}; it needs pinot.server.enable.query.cancellation=true", *status));
  }
}

}  // namespace

Canceller::Canceller(Engine& engine, const Principal& caller, HttpRequest request)
    : engine_(engine), caller_(caller), request_(std::move(request)) {}

HttpResponse Canceller::list() const {
  if (!engine_.settings().takes_cancels) {
    return refuse_while_off("get running queries");
  }
  JsonWriter out;
  out.open('{');
  for (const auto& [id, query] : engine_.running()) {
    if (sees(*query)) {
      out.key(std::to_string(id)).string(query->sql);
    }
  }
  out.close('}');
  return json_response(200, out.take());
}

Task<HttpResponse> Canceller::cancel(Canceller canceller, FederationView federation,
                                     std::vector<std::string> trusted_remotes, bool is_client_id) {
  const EngineSettings& settings = canceller.engine_.settings();
  Runtime& runtime = canceller.engine_.servers().runtime();
  Result<CancelCall> call = CancelCall::read(canceller.request_, is_client_id, runtime.now());
  if (!call) {
    co_return text_response(400, call.error().message);
  }
  if (!settings.takes_cancels) {
    co_return refuse_while_off("cancel query: " + call->id);
  }
  call->stops_at_one = call->stops_at_one || settings.cancels_one_duplicate;
  const auto cancelled = canceller.cancel_own(*call);
  CancelOutcome outcome{.queries = std::ssize(cancelled), .brokers = {settings.link.broker_id}};
  if (cancelled.empty() || !call->stops_at_one) {
    outcome.add(co_await forward_cancel(
        runtime, *call,
        brokers_in_reach(*call, federation, settings.link.broker_id, trusted_remotes)));
  }
  for (const std::shared_ptr<CancelReceipts>& receipts : cancelled) {
    while (!receipts->is_complete() &&
           co_await receipts->changed.wait(call->deadline) == Wake::notified) {
    }
    for (const CancelReceipts::Receipt& receipt : receipts->all) {
      note_receipt(receipt, outcome);
    }
  }
  co_return outcome.to_response(*call, call->is_client_id ? "any broker" : "the broker");
}

bool Canceller::sees(const RunningQuery& query) const {
  return !query.is_cancelled && !query.database.empty() &&
         query.is_in(request_.header("Database").value_or("")) &&
         std::ranges::all_of(query.access_names,
                             [this](const std::string& table) { return caller_.may_query(table); });
}

std::vector<std::shared_ptr<CancelReceipts>> Canceller::cancel_own(const CancelCall& call) {
  std::vector<std::shared_ptr<CancelReceipts>> cancelled;
  for (RunningQuery* query : engine_.find_running(call.id, call.is_client_id)) {
    if (sees(*query) && (cancelled.empty() || !call.stops_at_one)) {
      engine_.cancel(*query);
      cancelled.push_back(query->receipts);
    }
  }
  return cancelled;
}

}  // namespace cuvee
