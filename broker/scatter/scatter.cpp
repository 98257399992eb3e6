#include "broker/scatter/scatter.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "broker/base/containers.h"
#include "broker/base/probe.h"
#include "broker/base/text.h"
#include "broker/compute/query_step.h"
#include "broker/execute/workspace.h"
#include "broker/scatter/own_partitions.h"
#include "broker/scatter/request_notes.h"

namespace cuvee {
namespace {

/// A reply that came in time is not thrown away because the deadline falls in its decoding.
constexpr Duration decode_grace = 40ms;

template <class T>
Task<> run_into(Task<T> task, std::optional<T>& result, Signal& done) {
  result = co_await task;
  done.notify();
}

RequestFailure failure_of(const RequestTarget& target, const Error& error) {
  switch (error.kind) {
    case Failure::refused:
      return {target, RequestFailure::Kind::unreachable, error.message};
    case Failure::closed:
    case Failure::reset:
      return {target, RequestFailure::Kind::cut, error.message};
    case Failure::timed_out:
      return {target, RequestFailure::Kind::silent};
    case Failure::cancelled:
      return {
          target, RequestFailure::Kind::declined, {}, {named_error(ErrorCode::query_cancellation)}};
    case Failure::invalid:
    case Failure::too_large:
      break;
  }
  return {target, RequestFailure::Kind::undecodable, error.message};
}

PinotVersion version_at(const RequestTarget& target) {
  return version_of(*target.source->routes->instances.at(target.server->id));
}

/// What a server later than 1.5 says of rows that it has left out, if anything.
std::optional<std::string> reason_cut_short(const Metadata& metadata) {
  if (auto reason = find_value(metadata.texts, MetadataKey::early_termination_reason);
      reason && reason != "NONE") {
    return reason;
  }
  if (metadata.flag(MetadataKey::incomplete_merge)) {
    return "incompleteMerge";
  }
  if (metadata.flag(MetadataKey::leaf_limit_reached)) {
    return "liteModeLeafStageLimitReached";
  }
  return std::nullopt;
}

/// Runs off the loop. It passes `target` on and never follows it, since the query may be gone.
struct ReplyDecoder {
  RequestTarget target;
  std::string server_id;
  std::shared_ptr<const LeafRequest> request;
  std::shared_ptr<const VersionedQuery> versioned;
  std::int64_t segments_asked = 0;
  /// Set if segments that the server reads beyond these might count twice.
  std::optional<std::int64_t> segments_max;
  std::string bytes;

  QueryResult<Result<ServerReply, RequestFailure>> operator()(const StopFlag& /*stop*/,
                                                              bool /*is_trial*/) const {
    return decode();
  }

  Result<ServerReply, RequestFailure> decode() const {
    Result<DataTable> table = decode_data_table(bytes);
    if (!table) {
      return RequestFailure{target, RequestFailure::Kind::undecodable, table.error().message};
    }
    // A server skips a segment that it has just dropped, and says nothing.
    const std::int64_t read = table->metadata.number(MetadataKey::segments_queried);
    if (table->errors.empty() && read < segments_asked) {
      CUVEE_PROBE("scatter.fewer_segments_read");
      table->errors.push_back(
          {ErrorCode::server_segment_missing,
           fmt::format("{} of {} segments of table {} missing on server: {}", segments_asked - read,
                       segments_asked, request->query().table, server_id)});
    }
    if (table->errors.empty() && segments_max && read > *segments_max) {
      table->errors.push_back(
          {ErrorCode::server_segment_missing,
           fmt::format("Server {} has read new segments of table {} unasked, and "
                       "it cannot keep to the partitions that it was asked for",
                       server_id, request->query().table)});
    }
    if (const std::optional<std::string> reason = reason_cut_short(table->metadata)) {
      table->errors.push_back({ErrorCode::resource_limit_exceeded,
                               fmt::format("Server {} left rows out: {}", server_id, *reason)});
    }
    if (!table->errors.empty()) {
      return RequestFailure{target, RequestFailure::Kind::declined, {}, std::move(table->errors)};
    }
    if (versioned && table->rows) {
      Result<Batch> restored = versioned->restore(*std::move(table->rows));
      if (!restored) {
        return RequestFailure{target, RequestFailure::Kind::undecodable, restored.error().message};
      }
      table->rows = *std::move(restored);
    }
    Metadata metadata = table->metadata;
    Result<LeafRows> rows = request->read(*std::move(table));
    if (!rows) {
      return RequestFailure{target, RequestFailure::Kind::undecodable, rows.error().message};
    }
    return ServerReply{target, *std::move(rows), std::move(metadata)};
  }
};

}  // namespace

Scatter::Scatter(ServerPool& pool, ScatterSettings settings)
    : runtime_(pool.runtime()), pool_(pool), settings_(std::move(settings)) {}

std::vector<ServerRequest> Scatter::divide(std::span<const MemberRequest> sources) {
  std::vector<ServerRequest> requests;
  for (const MemberRequest& source : sources) {
    for (Assignment& assignment : assign_all(*source.routes, replica_choice(source))) {
      requests.push_back({&source, std::move(assignment)});
    }
  }
  return requests;
}

void Scatter::make_room(std::size_t bytes) {
  room_ = bytes;
  bytes_gathered_ = 0;
}

Task<GatherResult> Scatter::gather(std::vector<ServerRequest> requests) {
  for (const ServerRequest& request : requests) {
    if (const Adaptation adapted = adapt(request.target()); !adapted) {
      co_return GatherResult{
          .replies = {},
          .failures = {{request.target(), RequestFailure::Kind::declined, {}, {adapted.error()}}}};
    }
  }
  std::vector<std::optional<GatherResult>> parts(requests.size());
  const bool is_root = !requests.empty() && requests.front().asked_before.empty();
  Signal unheeded;
  bool is_abandoned = false;
  Scope readers(runtime_);
  for (std::size_t index = 0; index < requests.size(); ++index) {
    ServerRequest& request = requests[index];
    readers.spawn(run_into(read_or_abandon(std::move(request), readers, is_abandoned), parts[index],
                           unheeded));
  }
  co_await readers.join();
  // In the order of the requests, so that the answer does not depend on who was quickest.
  GatherResult result;
  for (std::optional<GatherResult>& part : parts) {
    result.add(*std::move(part));
  }
  if (is_root) {
    note_counted(runtime_, result);
  }
  co_return result;
}

Task<GatherResult> Scatter::read_or_abandon(ServerRequest request, Scope& readers,
                                            bool& is_abandoned) {
  GatherResult result = co_await read_request(std::move(request));
  if (bytes_gathered_ > room_) {
    readers.cancel();
  }
  for (RequestFailure& failure : result.failures) {
    if (is_abandoned) {
      failure = {failure.target, RequestFailure::Kind::silent};
    } else if (settings_.habits.abandons_servers_on_refusal &&
               failure.kind == RequestFailure::Kind::unreachable) {
      is_abandoned = true;
      readers.cancel();
    }
  }
  co_return result;
}

Task<GatherResult> Scatter::read_request(ServerRequest request) {
  std::optional<Attempt> own;
  std::optional<GatherResult> others;
  Signal progress;
  Scope tasks(runtime_);
  tasks.spawn(run_into(attempt(request), own, progress));
  const Instant asked = runtime_.now();
  const Instant half_time = asked + (settings_.deadline - asked) / 2;
  Wake wake = co_await progress.wait(half_time);

  Reassignment second;
  if (wake != Wake::cancelled && !own) {
    CUVEE_PROBE("scatter.silent_server");
    update_health({request.target(), RequestFailure::Kind::silent}, asked);
    second = reassign(request);
  } else if (wake != Wake::cancelled && !*own && own->error().is_retryable()) {
    CUVEE_PROBE("scatter.failed_server");
    second = reassign(request);
  }
  const bool asks_others = !second.requests.empty();
  if (asks_others) {
    for (const ServerRequest& other : second.requests) {
      runtime_.mark({own ? EventKind::query_retry : EventKind::query_hedge,
                     fmt::format("{} {}; asking {}", request.target().server->id,
                                 own ? "failed" : "is silent", other.target().server->id),
                     settings_.query_id});
    }
    tasks.spawn(run_into(gather(std::move(second.requests)), others, progress));
  }

  const auto is_answered = [&] { return own && *own; };
  const auto is_taken_over = [&] {
    return second.covers_all && others && others->failures.empty();
  };
  const auto is_hopeless = [&] { return own && (others || !asks_others); };
  while (wake != Wake::cancelled && !is_answered() && !is_taken_over() && !is_hopeless()) {
    wake = co_await progress.wait();
  }
  co_await tasks.stop();

  GatherResult result;
  if (is_answered()) {
    if (asks_others) {
      CUVEE_PROBE("scatter.first_request_won");
    }
    result.replies.push_back(**std::move(own));
    co_return result;
  }
  if (is_taken_over()) {
    CUVEE_PROBE("scatter.taken_over");
  } else {
    result.failures.push_back(own->error());
  }
  if (others) {
    result.add(*std::move(others));
  }
  co_return result;
}

/// `request` belongs to the task that spawns this one, and outlives it.
Task<Scatter::Attempt> Scatter::attempt(const ServerRequest& request) {
  const RequestTarget target = request.target();
  if (request.asked_before.empty()) {
    pool_.budget(target.server->cluster).note_first_request();
  }
  const Instant asked = runtime_.now();
  const std::shared_ptr<const VersionedQuery> versioned = *adapt(target);
  InstanceRequest message =
      make_request(request, versioned ? versioned->query() : request.source->request->query());
  std::int64_t segments_asked = std::ssize(message.segments);
  std::optional<std::int64_t> segments_max;
  if (!keep_to_own_partitions(*request.source->routes, request.assignment, version_at(target),
                              message.query)) {
    // The filter leaves these out. They are named so that the reply counts them all, and any
    // segment beyond that count is one that the broker has not heard of.
    const std::vector<std::string> besides =
        segments_held_besides(*request.source->routes, request.assignment);
    segments_asked += std::ssize(besides);
    segments_max = segments_asked + std::ssize(message.optional_segments);
    message.optional_segments.insert(message.optional_segments.end(), besides.begin(),
                                     besides.end());
  }
  const std::int64_t request_id = message.request_id;
  note_asked(runtime_, settings_.query_id, *target.server, message, !request.asked_before.empty());
  Result<std::string> bytes = co_await pool_.link(*target.server)
                                  .ask(std::move(message), settings_.deadline, settings_.receipts);
  if (!bytes) {
    RequestFailure failure = failure_of(target, bytes.error());
    note_request_failure(runtime_, request_id, failure);
    // Silence was counted against the server at half time.
    if (failure.kind != RequestFailure::Kind::silent) {
      update_health(failure, asked);
    }
    co_return failure;
  }

  // A reply counts by its bytes until it is decoded, and then by its rows.
  const std::size_t size = bytes->size();
  bytes_gathered_ += size;
  if (bytes_gathered_ > room_) {
    co_return RequestFailure{target, RequestFailure::Kind::declined};
  }
  const std::size_t rows = weigh_rows(data_table_row_count(*bytes), size);
  ReplyDecoder decoder{target,         target.server->id, request.source->request, versioned,
                       segments_asked, segments_max,      *std::move(bytes)};
  Result<QueryResult<Attempt>> outcome = co_await offload_query_step(
      runtime_, rows, settings_.deadline + decode_grace, room_, std::move(decoder));
  // Its rows grow as they are read, if the query has constants among its columns.
  if (outcome && !*outcome) {
    bytes_gathered_ = room_ + 1;
    co_return RequestFailure{target, RequestFailure::Kind::declined, {}, {outcome->error()}};
  }
  Result<Attempt> decoded = outcome ? Result<Attempt>(std::move(**outcome)) : outcome.error();
  if (bytes_gathered_ <= room_) {
    bytes_gathered_ += decoded && *decoded ? byte_size((*decoded)->rows.rows) : 0;
    bytes_gathered_ -= size;
  }
  if (!decoded) {
    RequestFailure failure = failure_of(target, decoded.error());
    note_request_failure(runtime_, request_id, failure);
    co_return failure;
  }
  if (*decoded) {
    note_reply(runtime_, **decoded);
    pool_.link(*target.server)
        .health()
        .note_answer(request.source->routes->table->name, runtime_.now());
  } else {
    note_request_failure(runtime_, request_id, decoded->error());
    update_health(decoded->error(), asked);
  }
  co_return *std::move(decoded);
}

InstanceRequest Scatter::make_request(const ServerRequest& request, const PinotQuery& query) {
  const TableRoutes& routes = *request.source->routes;
  InstanceRequest message{.request_id = pool_.next_request_id(),
                          .query = query,
                          .segments = segments_of(routes, request.assignment),
                          .correlation_id = settings_.correlation_id,
                          .trace = settings_.trace};
  message.query.options["cuveeQueryId"] = std::to_string(settings_.query_id);
  if (const std::optional<std::int64_t>& bytes = request.source->reply_bytes_max) {
    message.query.options["maxServerResponseSizeBytes"] = std::to_string(*bytes);
  }
  for (const std::size_t unit : request.assignment.units) {
    const std::vector<std::string>& more = routes.units[unit].optional_segments;
    message.optional_segments.insert(message.optional_segments.end(), more.begin(), more.end());
  }
  // A new segment that it reads unasked would make up the count, so it must name those it lacks.
  if (routes.table->config && routes.table->config->is_upsert) {
    std::erase_if(message.query.options, [](const auto& option) {
      return equals_ignoring_case(option.first, "ignoreMissingSegments");
    });
  }
  return message;
}

Scatter::Reassignment Scatter::reassign(const ServerRequest& request) {
  if (settings_.habits.never_retries || request.asked_before.size() >= settings_.retries ||
      runtime_.now() >= settings_.deadline) {
    return {};
  }
  std::vector<std::size_t> asked = request.asked_before;
  asked.push_back(request.assignment.server);
  std::vector<std::size_t> excluded = asked;
  ReplicaChoice choice = replica_choice(*request.source);
  const std::vector<ServerEndpoint>& servers = request.source->routes->servers;
  for (std::size_t server = 0; server < servers.size(); ++server) {
    if (choice.is_unfit(servers[server])) {
      excluded.push_back(server);
    }
  }
  choice.excluded = excluded;

  Reassignment second;
  std::size_t units_covered = 0;
  RetryBudget& budget = pool_.budget(request.target().server->cluster);
  for (Assignment& assignment : assign(*request.source->routes, request.assignment.units, choice)) {
    if (budget.spend(runtime_.now())) {
      units_covered += assignment.units.size();
      second.requests.push_back({request.source, std::move(assignment), asked});
    }
  }
  second.covers_all = units_covered == request.assignment.units.size();
  return second;
}

ReplicaChoice Scatter::replica_choice(const MemberRequest& source) {
  const auto is_suspect = [this, &source](const ServerEndpoint& server) {
    const bool is_avoided = pool_.link(server).should_avoid(source.routes->table->name);
    if (is_avoided) {
      probe({&source, &server});
    }
    return is_avoided;
  };
  const auto is_unfit = [this, &source](const ServerEndpoint& server) {
    return !adapt({&source, &server});
  };
  return {.turn = settings_.turn, .is_suspect = is_suspect, .is_unfit = is_unfit};
}

Scatter::Adaptation Scatter::adapt(const RequestTarget& target) {
  const PinotVersion version = version_at(target);
  if (version == pinot_1_5) {
    return std::shared_ptr<const VersionedQuery>();
  }
  const auto [found, is_new] = adaptations_.try_emplace({target.source, version}, nullptr);
  if (is_new) {
    CUVEE_PROBE("scatter.other_version");
    const TableSnapshot& table = *target.source->routes->table;
    static const Schema no_schema;
    static const TableConfig no_config;
    QueryResult<VersionedQuery> made = VersionedQuery::make(
        target.source->request->query(), version, table.schema ? *table.schema : no_schema,
        table.config ? *table.config : no_config);
    found->second =
        made ? Adaptation(std::make_shared<const VersionedQuery>(*std::move(made))) : made.error();
  }
  Adaptation adapted = found->second;
  if (!adapted) {
    return QueryError{adapted.error().code,
                      fmt::format("{}, but {} of cluster '{}' runs {}{}", adapted.error().message,
                                  target.server->id, target.server->cluster, to_string(version),
                                  version == pinot_1_3 ? " or older" : "")};
  }
  return adapted;
}

void Scatter::update_health(const RequestFailure& failure, Instant asked) {
  if (settings_.habits.never_retries) {
    return;
  }
  const ServerEndpoint& server = *failure.target.server;
  ServerHealth& health = pool_.link(server).health();
  if (failure.is_ill_health()) {
    if (!health.has_failed()) {
      runtime_.log(
          LogLevel::warning,
          fmt::format("Avoiding {} of cluster '{}' after query {}: {}", server.id, server.cluster,
                      absl::CHexEscape(settings_.correlation_id),
                      failure.errors.empty() ? failure.detail : failure.errors.front().message));
    }
    health.note_failure(runtime_.now());
  } else if (failure.kind != RequestFailure::Kind::declined &&
             health.note_no_reply(failure.target.source->routes->table->name, asked,
                                  runtime_.now())) {
    probe(failure.target);
  }
}

void Scatter::probe(const RequestTarget& target) {
  ServerLink& link = pool_.link(*target.server);
  if (!link.health().is_probe_due(runtime_.now())) {
    return;
  }
  const TableRoutes& routes = *target.source->routes;
  const auto position = static_cast<std::size_t>(target.server - routes.servers.data());
  const auto unit = std::ranges::find_if(routes.units, [position](const RouteUnit& each) {
    return std::ranges::count(each.servers, position) > 0;
  });
  if (unit != routes.units.end()) {
    link.probe(pool_.next_request_id(), routes.table->name, unit->segments.front());
  }
}

}  // namespace cuvee
