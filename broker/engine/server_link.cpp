#include "broker/engine/server_link.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "broker/protocol/data_table.h"
#include "broker/protocol/http_client.h"
#include "broker/runtime/probe.h"

namespace cuvee {
namespace {

/// A connection that owes replies and has been silent this long takes no new requests.
constexpr Duration link_silence_max = 2s;
/// Firewalls forget idle connections without telling either end.
constexpr Duration link_idle_max = 2min;
constexpr Duration probe_timeout = 3s;
constexpr Duration cancel_timeout_min = 3s;
constexpr Duration cancel_timeout_max = 10s;
constexpr Duration cancel_pause = 250ms;
constexpr Duration insist_pause = 500ms;
constexpr Duration insist_time_max = 10min;
constexpr int cancels_max = 4;
constexpr std::size_t cancels_owed_max = 256;

}  // namespace

struct ServerLink::Connection {
  StreamPtr stream;  ///< Null while it dials.
  std::map<std::int64_t, Exchange*> exchanges;
  /// When it last brought a reply, or began to owe one.
  Instant quiet_since;
  TaskId task{};
};

/// One request's place in the queue, then its turn and its place on a connection.
class ServerLink::Exchange {
 public:
  Exchange(ServerLink& link, std::int64_t request_id) : id(request_id), link_(link) {
    link_.queue_.push_back(this);
    link_.grant_turns();
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  ~Exchange() {
    if (!connection) {
      link_.queue_.remove(this);
      return;
    }
    connection->exchanges.erase(id);
    const bool heard_nothing = !outcome && connection->quiet_since <= began_;
    if (heard_nothing || connection != link_.connection_) {
      link_.retire(*connection);
    }
    --link_.in_flight_;
    link_.grant_turns();
  }

  void begin() {
    ++link_.in_flight_;
    began_ = link_.runtime_.now();
    connection = link_.usable_connection();
    if (connection->exchanges.empty()) {
      connection->quiet_since = began_;
    }
    connection->exchanges.emplace(id, this);
    changed.notify();
  }

  void end(Result<std::string> result) {
    if (!outcome) {
      outcome = std::move(result);
      changed.notify();
    }
  }

  const std::int64_t id;
  std::shared_ptr<Connection> connection;  ///< Null until its turn.
  std::optional<Result<std::string>> outcome;
  Signal changed;

 private:
  ServerLink& link_;
  Instant began_;
};

ServerLink::ServerLink(Runtime& runtime, ServerEndpoint server, LinkSettings settings)
    : runtime_(runtime),
      server_(std::move(server)),
      settings_(std::move(settings)),
      last_used_(runtime.now()),
      tasks_(runtime) {}

ServerLink::~ServerLink() = default;

Task<Result<std::string>> ServerLink::ask(InstanceRequest request, Instant deadline,
                                          std::shared_ptr<CancelReceipts> receipts) {
  last_used_ = runtime_.now();
  auto exchange = std::make_unique<Exchange>(*this, request.request_id);
  bool is_sent = false;
  Wake wake = Wake::notified;
  while (!exchange->outcome && wake == Wake::notified) {
    const auto time_left = std::chrono::ceil<std::chrono::milliseconds>(deadline - runtime_.now());
    if (!is_sent && exchange->connection && exchange->connection->stream && time_left > 0ms) {
      request.broker_id = settings_.broker_id;
      request.query.options["timeoutMs"] = std::to_string(time_left.count());
      exchange->connection->stream->write_frame(encode_request(request));
      is_sent = true;
    }
    wake = co_await exchange->changed.wait(deadline);
  }
  if (exchange->outcome && exchange->outcome->has_value()) {
    co_return *std::move(exchange->outcome);
  }
  const Error error = exchange->outcome ? exchange->outcome->error() : to_error(wake);
  if (is_sent) {
    if (!receipts) {
      receipts = std::make_shared<CancelReceipts>();
    }
    receipts->all.push_back({server_.admin_address, std::nullopt});
    tasks_.spawn(withdraw(std::move(exchange), deadline, receipts, receipts->all.size() - 1));
  }
  co_return error;
}

bool ServerLink::should_avoid() {
  last_used_ = runtime_.now();
  if (health_.begin_probe(runtime_.now())) {
    tasks_.spawn(probe());
  }
  return health_.is_suspect();
}

bool ServerLink::is_unused_since(Instant time) const {
  return in_flight_ == 0 && last_used_ < time;
}

void ServerLink::grant_turns() {
  while (!queue_.empty() && in_flight_ < settings_.in_flight_max) {
    Exchange* next = queue_.front();
    queue_.pop_front();
    next->begin();
  }
}

std::shared_ptr<ServerLink::Connection> ServerLink::usable_connection() {
  if (connection_) {
    const Duration patience = connection_->exchanges.empty() ? link_idle_max : link_silence_max;
    if (runtime_.now() - connection_->quiet_since > patience) {
      CUVEE_PROBE("link.replace_quiet_connection");
      retire(*connection_);
    }
  }
  if (!connection_) {
    connection_ = std::make_shared<Connection>();
    connection_->task = tasks_.spawn(run(connection_));
  }
  return connection_;
}

/// It takes no more requests, and closes once those that it has are over.
void ServerLink::retire(Connection& connection) {
  if (connection.exchanges.empty()) {
    tasks_.cancel(connection.task);
  }
  if (connection_.get() == &connection) {
    connection_.reset();
  }
}

Task<> ServerLink::run(std::shared_ptr<Connection> connection) {
  Result<StreamPtr> stream = co_await runtime_.connect(server_.address, never);
  Error failure;
  if (stream) {
    connection->stream = *std::move(stream);
    for (const auto& [id, exchange] : connection->exchanges) {
      exchange->changed.notify();
    }
    failure = co_await read_replies(*connection);
    // Requests that the network still holds are dropped, not delivered late.
    connection->stream->reset();
  } else {
    failure = {Failure::refused, stream.error().message};
  }
  retire(*connection);
  for (const auto& [id, exchange] : connection->exchanges) {
    exchange->end(failure);
  }
}

Task<Error> ServerLink::read_replies(Connection& connection) {
  while (true) {
    Result<std::string> frame = co_await connection.stream->read_frame(settings_.reply_size_max);
    if (!frame) {
      const bool is_too_large = frame.error().kind == Failure::too_large;
      co_return Error{is_too_large ? Failure::invalid : Failure::reset, frame.error().message};
    }
    connection.quiet_since = runtime_.now();
    const Result<Metadata> metadata = decode_data_table_metadata(*frame);
    const std::int64_t id = metadata ? metadata->number(MetadataKey::request_id) : 0;
    if (id == 0) {
      // It could be the reply to any request here, so none of them can be waited for.
      co_return invalid(metadata ? "the reply names no request" : metadata.error().message);
    }
    if (const auto found = connection.exchanges.find(id); found != connection.exchanges.end()) {
      found->second->end(*std::move(frame));
    }
  }
}

/// The request keeps its turn meanwhile, since the server may still be at work on it.
Task<> ServerLink::withdraw(std::unique_ptr<Exchange> exchange, Instant deadline,
                            std::shared_ptr<CancelReceipts> receipts, std::size_t receipt) {
  const Instant give_up = runtime_.now() + std::clamp(deadline - runtime_.now(), cancel_timeout_min,
                                                      cancel_timeout_max);
  const auto is_unknown = [](const Result<int>& status) { return status && *status == 404; };
  Result<int> status = co_await send_cancel(exchange->id, give_up);
  for (int sent = 1;
       sent < cancels_max && is_unknown(status) && !exchange->outcome &&
       co_await exchange->changed.wait(runtime_.now() + cancel_pause) == Wake::timed_out;
       ++sent) {
    CUVEE_PROBE("link.cancel_overtook_request");
    status = co_await send_cancel(exchange->id, give_up);
  }
  const bool is_answered = exchange->outcome && exchange->outcome->has_value();
  // With its reply in hand, it has stopped whatever the admin port says.
  receipts->all[receipt].status = is_answered && !status ? Result<int>(404) : status;
  receipts->changed.notify();

  if (!is_answered && (!status || (is_unknown(status) && !exchange->outcome))) {
    const std::int64_t request_id = exchange->id;
    exchange.reset();
    co_await insist(request_id, deadline);
  } else if (!exchange->outcome) {
    std::ignore = co_await exchange->changed.wait(runtime_.now() + cancel_pause);
  }
}

/// For a server that is out of reach, or has yet to get the request: it would work on until the
/// deadline.
Task<> ServerLink::insist(std::int64_t request_id, Instant deadline) {
  if (cancels_owed_ >= cancels_owed_max) {
    co_return;
  }
  ++cancels_owed_;
  // A server that is gone for good must not be dialled for as long as the longest timeout.
  deadline = std::min(deadline, runtime_.now() + insist_time_max);
  while (deadline - runtime_.now() > insist_pause && co_await runtime_.sleep(insist_pause)) {
    CUVEE_PROBE("link.cancel_insisted");
    const Result<int> status =
        co_await send_cancel(request_id, std::min(deadline, runtime_.now() + cancel_timeout_max));
    if (status && *status != 404) {
      break;
    }
  }
  --cancels_owed_;
}

/// Gives the HTTP status.
Task<Result<int>> ServerLink::send_cancel(std::int64_t request_id, Instant deadline) {
  HttpRequest cancel;
  cancel.method = "DELETE";
  cancel.target = fmt::format("/query/{}_{}", url_encode(settings_.broker_id), request_id);
  CUVEE_CO_ASSIGN(const HttpResponse response,
                  co_await http_call(runtime_, server_.admin_address, std::move(cancel), deadline,
                                     short_response_size_max));
  co_return response.status;
}

Task<> ServerLink::probe() {
  const Instant deadline = runtime_.now() + probe_timeout;
  HttpRequest request;
  request.target = "/health";
  const Result<HttpResponse> response = co_await http_call(
      runtime_, server_.admin_address, std::move(request), deadline, short_response_size_max);
  bool is_alive = response && response->status < 500;
  if (!response && response.error().kind == Failure::refused) {
    // The admin port may be closed to this broker, while the query port is open.
    is_alive = (co_await runtime_.connect(server_.address, deadline)).has_value();
  }
  if (is_alive) {
    CUVEE_PROBE("link.probe_answered");
  }
  health_.end_probe(runtime_.now(), is_alive);
}

}  // namespace cuvee
