#include "broker/scatter/server_link.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "broker/base/probe.h"
#include "broker/http/http_client.h"
#include "broker/wire/data_table.h"

namespace cuvee {
namespace {

/// A connection that owes replies and has been silent this long takes no new requests.
constexpr Duration link_silence_max = 2s;
/// Firewalls forget idle connections without telling either end.
constexpr Duration link_idle_max = 2min;
/// Small requests begin to share connections once they have this many.
constexpr std::size_t shared_connections_max = 8;
/// A request for more rows never shares its connection.
constexpr std::int32_t small_request_rows_max = 10'000;
/// A shorter reply is cheaper to read and drop than its connection is to replace.
constexpr std::size_t unwanted_bytes_max = 8 << 10;
constexpr std::size_t probe_reply_size_max = 1 << 20;
constexpr Duration cancel_timeout_min = 3s;
constexpr Duration cancel_timeout_max = 10s;
constexpr Duration cancel_pause = 250ms;
constexpr Duration insist_pause = 500ms;
constexpr Duration insist_time_max = 10min;
constexpr int cancels_max = 4;
constexpr std::size_t cancels_owed_max = 256;

/// A GROUP BY has a high limit however few its groups are, so its limit says nothing.
bool asks_for_many_rows(const PinotQuery& query) {
  return query.limit > small_request_rows_max && query.group_by.empty();
}

/// Any other error, such as that of a table which is gone, comes from a server that runs queries.
bool shows_server_unable(const QueryError& error) {
  return error.code == ErrorCode::server_shutting_down ||
         error.code == ErrorCode::server_out_of_capacity ||
         error.code == ErrorCode::scheduling_timeout || error.code == ErrorCode::execution_timeout;
}

}  // namespace

struct ServerLink::Connection {
  StreamPtr stream;  ///< Null while it dials.
  std::map<std::int64_t, Exchange*> exchanges;
  /// When it last brought a reply, or began to owe one.
  Instant quiet_since;
  TaskId task{};
  /// Whether further requests may join those that it has.
  bool is_shared = false;
  bool is_retired = false;
  /// The replies that it has brought whose request is not known, and why the last could not be
  /// read.
  std::size_t unreadable_count = 0;
  Error unreadable;

  [[nodiscard]] bool is_amid_reply() const { return stream && !stream->input().empty(); }
  [[nodiscard]] bool brings_unwanted_reply() const;
  /// Whether each request that is still open must be the owner of an unreadable reply.
  [[nodiscard]] bool owes_only_unreadable() const;
  void deliver(std::string reply);
};

/// One request's place in the queue, then its turn and its place on a connection.
class ServerLink::Exchange {
 public:
  Exchange(ServerLink& link, const InstanceRequest& request)
      : id(request.request_id), link_(link), may_share_(!asks_for_many_rows(request.query)) {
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
    if (!outcome || connection->is_retired) {
      link_.retire(*connection);
    }
    // Whatever has silenced or broken this connection may have struck the idle ones too.
    if (outcome ? !*outcome && !is_abandoned && outcome->error().kind == Failure::reset
                : connection->quiet_since <= began_) {
      link_.retire_if([](const Connection& other, Instant) { return other.exchanges.empty(); });
    }
    --link_.in_flight_;
    link_.grant_turns();
  }

  void begin() {
    ++link_.in_flight_;
    began_ = link_.runtime_.now();
    connection = link_.usable_connection(may_share_);
    if (connection->exchanges.empty()) {
      connection->is_shared = may_share_;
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
  bool is_abandoned = false;  ///< Nobody waits for its reply any more.
  Signal changed;

 private:
  ServerLink& link_;
  bool may_share_;
  Instant began_;
};

bool ServerLink::Connection::brings_unwanted_reply() const {
  return stream->input().size() > unwanted_bytes_max &&
         std::ranges::all_of(exchanges, [](const auto& entry) {
           return entry.second->is_abandoned || entry.second->outcome;
         });
}

bool ServerLink::Connection::owes_only_unreadable() const {
  const auto is_open = [](const auto& entry) { return !entry.second->outcome; };
  return unreadable_count > 0 &&
         std::cmp_less_equal(std::ranges::count_if(exchanges, is_open), unreadable_count);
}

void ServerLink::Connection::deliver(std::string reply) {
  const Result<Metadata> metadata = decode_data_table_metadata(reply);
  const std::int64_t id = metadata ? metadata->number(MetadataKey::request_id) : 0;
  if (id == 0) {
    // Its request is the one that is left when the others have had their replies.
    ++unreadable_count;
    unreadable = invalid(metadata ? "the reply names no request" : metadata.error().message);
    is_shared = false;
  } else if (const auto found = exchanges.find(id); found != exchanges.end()) {
    found->second->end(std::move(reply));
  }
}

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
  auto exchange = std::make_unique<Exchange>(*this, request);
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
    exchange->is_abandoned = !exchange->outcome;
    exchange->connection->is_shared = false;
    if (!receipts) {
      receipts = std::make_shared<CancelReceipts>();
    }
    receipts->all.push_back({server_.admin_address, std::nullopt});
    tasks_.spawn(withdraw(std::move(exchange), deadline, receipts, receipts->all.size() - 1));
  }
  co_return error;
}

bool ServerLink::should_avoid(const std::string& table) {
  last_used_ = runtime_.now();
  return health_.should_avoid(table, last_used_);
}

void ServerLink::probe(std::int64_t request_id, const std::string& table,
                       const std::string& segment) {
  health_.begin_probe();
  const std::string timeout_ms = std::to_string(to_milliseconds(ServerHealth::probe_timeout));
  tasks_.spawn(run_probe({.request_id = request_id,
                          .query = {.table = table,
                                    .select = {Expression::count_rows()},
                                    .options = {{"cuveeProbe", "true"}, {"timeoutMs", timeout_ms}}},
                          .segments = {segment},
                          .broker_id = settings_.broker_id}));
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

std::shared_ptr<ServerLink::Connection> ServerLink::usable_connection(bool may_share) {
  retire_if([](const Connection& connection, Instant now) {
    const Duration patience = connection.exchanges.empty() ? link_idle_max : link_silence_max;
    if (now - connection.quiet_since <= patience) {
      return false;
    }
    CUVEE_PROBE("link.replace_quiet_connection");
    return true;
  });
  const std::shared_ptr<Connection>* least_busy = nullptr;
  std::size_t shared_count = 0;
  // The first idle one is taken, so that those left from a burst stay idle and expire.
  for (const std::shared_ptr<Connection>& connection : connections_) {
    if (connection->exchanges.empty()) {
      return connection;
    }
    if (may_share && connection->is_shared && !connection->is_amid_reply()) {
      ++shared_count;
      if (least_busy == nullptr || connection->exchanges.size() < (*least_busy)->exchanges.size()) {
        least_busy = &connection;
      }
    }
  }
  if (shared_count >= shared_connections_max) {
    return *least_busy;
  }
  auto connection = connections_.emplace_back(std::make_shared<Connection>());
  connection->task = tasks_.spawn(run(connection));
  return connection;
}

/// It takes no more requests, and closes once those that it has are over.
void ServerLink::retire(Connection& connection) {
  connection.is_retired = true;
  if (connection.exchanges.empty()) {
    tasks_.cancel(connection.task);
  }
  std::erase_if(connections_, [&](const auto& other) { return other.get() == &connection; });
}

void ServerLink::retire_if(bool (*is_due)(const Connection& connection, Instant now)) {
  const Instant now = runtime_.now();
  for (std::size_t left = connections_.size(); left > 0; --left) {
    if (is_due(*connections_[left - 1], now)) {
      retire(*connections_[left - 1]);
    }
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
  while (!connection.owes_only_unreadable()) {
    Result<std::optional<std::string>> frame =
        connection.stream->take_frame(settings_.reply_size_max);
    if (!frame) {
      co_return invalid(frame.error().message);
    }
    if (*frame) {
      connection.quiet_since = runtime_.now();
      connection.deliver(**std::move(frame));
    } else if (connection.brings_unwanted_reply()) {
      co_return Error{Failure::reset, "nobody waits for the reply"};
    } else if (const Status filled = co_await connection.stream->fill(); !filled) {
      co_return Error{Failure::reset, filled.error().message};
    }
  }
  co_return connection.unreadable;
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

Task<> ServerLink::run_probe(InstanceRequest request) {
  const std::string table = request.query.table;
  const Result<Duration> answer_time = co_await send_probe(std::move(request));
  if (answer_time) {
    CUVEE_PROBE("link.probe_answered");
  }
  const bool had_failed = health_.has_failed();
  health_.end_probe(table, answer_time ? std::optional(*answer_time) : std::nullopt,
                    runtime_.now());
  if (!had_failed && health_.has_failed()) {
    runtime_.log(LogLevel::warning,
                 fmt::format("Avoiding {} of cluster '{}' after a probe of table {}: {}",
                             server_.id, server_.cluster, table, answer_time.error().message));
  }
}

/// A probe has a connection of its own and takes no turn, so that no query can hold it up.
Task<Result<Duration>> ServerLink::send_probe(InstanceRequest request) {
  CUVEE_CO_ASSIGN(
      const StreamPtr stream,
      co_await runtime_.connect(server_.address, runtime_.now() + ServerHealth::probe_timeout));
  const Instant sent = runtime_.now();
  stream->write_frame(encode_request(request));
  const Result<std::string> frame =
      co_await stream->read_frame(probe_reply_size_max, sent + ServerHealth::probe_timeout);
  if (!frame) {
    stream->reset();
    co_return frame.error();
  }
  CUVEE_CO_ASSIGN(const DataTable reply, decode_data_table(*frame));
  if (const auto error = std::ranges::find_if(reply.errors, shows_server_unable);
      error != reply.errors.end()) {
    co_return invalid(error->message);
  }
  co_return runtime_.now() - sent;
}

}  // namespace cuvee
