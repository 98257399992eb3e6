#include "broker/scatter/scatter.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "broker/base/probe.h"
#include "broker/base/text.h"
#include "broker/compute/query_step.h"
#include "broker/execute/workspace.h"
#include "broker/routing/own_partitions.h"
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

Lapse lapse_of(const Origin& origin, const Error& error) {
  switch (error.kind) {
    case Failure::refused:
      return {origin, Lapse::Kind::unreachable, error.message};
    case Failure::closed:
    case Failure::reset:
      return {origin, Lapse::Kind::cut, error.message};
    case Failure::timed_out:
      return {origin, Lapse::Kind::silent};
    case Failure::cancelled:
      return {origin, Lapse::Kind::declined, {}, {named_error(ErrorCode::query_cancellation)}};
    case Failure::invalid:
    case Failure::too_large:
      break;
  }
  return {origin, Lapse::Kind::undecodable, error.message};
}

PinotVersion version_at(const Origin& origin) {
  return version_of(*origin.source->routes->instances.at(origin.server->id));
}

/// What a server later than 1.5 says of rows that it has left out, if anything.
std::optional<std::string> reason_cut_short(const Metadata& metadata) {
  if (const auto reason = metadata.texts.find(MetadataKey::early_termination_reason);
      reason != metadata.texts.end() && reason->second != "NONE") {
    return reason->second;
  }
  if (metadata.flag(MetadataKey::incomplete_merge)) {
    return "incompleteMerge";
  }
  if (metadata.flag(MetadataKey::leaf_limit_reached)) {
    return "liteModeLeafStageLimitReached";
  }
  return std::nullopt;
}

/// Runs off the loop. It passes `origin` on and never follows it, since the query may be gone.
struct ReplyDecoder {
  Origin origin;
  std::string server_id;
  std::shared_ptr<const LeafRequest> request;
  std::shared_ptr<const VersionedQuery> versioned;
  std::int64_t segments_asked = 0;
  /// Set if segments that the server reads beyond these might count twice.
  std::optional<std::int64_t> segments_max;
  std::string bytes;

  QueryResult<Result<Reply, Lapse>> operator()(const StopFlag& /*stop*/, bool /*is_trial*/) const {
    return decode();
  }

  Result<Reply, Lapse> decode() const {
    Result<DataTable> table = decode_data_table(bytes);
    if (!table) {
      return Lapse{origin, Lapse::Kind::undecodable, table.error().message};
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
           fmt::format("Server {} has read new segments of table {} unasked, and before Pinot 1.5 "
                       "it cannot keep to the partitions that it was asked for",
                       server_id, request->query().table)});
    }
    if (const std::optional<std::string> reason = reason_cut_short(table->metadata)) {
      table->errors.push_back({ErrorCode::resource_limit_exceeded,
                               fmt::format("Server {} left rows out: {}", server_id, *reason)});
    }
    if (!table->errors.empty()) {
      return Lapse{origin, Lapse::Kind::declined, {}, std::move(table->errors)};
    }
    if (versioned && table->rows) {
      Result<Batch> restored = versioned->restore(*std::move(table->rows));
      if (!restored) {
        return Lapse{origin, Lapse::Kind::undecodable, restored.error().message};
      }
      table->rows = *std::move(restored);
    }
    Metadata metadata = table->metadata;
    Result<LeafRows> rows = request->read(*std::move(table));
    if (!rows) {
      return Lapse{origin, Lapse::Kind::undecodable, rows.error().message};
    }
    return Reply{origin, *std::move(rows), std::move(metadata)};
  }
};

}  // namespace

Scatter::Scatter(ServerPool& pool, ScatterSettings settings)
    : runtime_(pool.runtime()), pool_(pool), settings_(std::move(settings)) {}

std::vector<Share> Scatter::divide(std::span<const Source> sources) {
  std::vector<Share> shares;
  for (const Source& source : sources) {
    for (Assignment& assignment : assign_all(*source.routes, replica_choice(source))) {
      shares.push_back({&source, std::move(assignment)});
    }
  }
  return shares;
}

void Scatter::make_room(std::size_t bytes) {
  room_ = bytes;
  bytes_gathered_ = 0;
}

Task<Harvest> Scatter::gather(std::vector<Share> shares) {
  for (const Share& share : shares) {
    if (const Adaptation adapted = adapt(share.origin()); !adapted) {
      co_return Harvest{.replies = {},
                        .lapses = {{share.origin(), Lapse::Kind::declined, {}, {adapted.error()}}}};
    }
  }
  std::vector<std::optional<Harvest>> parts(shares.size());
  const bool is_root = !shares.empty() && shares.front().asked_before.empty();
  Signal unheeded;
  bool is_abandoned = false;
  Scope readers(runtime_);
  for (std::size_t index = 0; index < shares.size(); ++index) {
    Share& share = shares[index];
    readers.spawn(
        run_into(read_or_abandon(std::move(share), readers, is_abandoned), parts[index], unheeded));
  }
  co_await readers.join();
  // In the order of the shares, so that the answer does not depend on who was quickest.
  Harvest harvest;
  for (std::optional<Harvest>& part : parts) {
    harvest.add(*std::move(part));
  }
  if (is_root) {
    note_counted(runtime_, harvest);
  }
  co_return harvest;
}

Task<Harvest> Scatter::read_or_abandon(Share share, Scope& readers, bool& is_abandoned) {
  Harvest harvest = co_await read_share(std::move(share));
  if (bytes_gathered_ > room_) {
    readers.cancel();
  }
  for (Lapse& lapse : harvest.lapses) {
    if (is_abandoned) {
      lapse = {lapse.origin, Lapse::Kind::silent};
    } else if (settings_.policy == Policy::pinot && lapse.kind == Lapse::Kind::unreachable) {
      is_abandoned = true;
      readers.cancel();
    }
  }
  co_return harvest;
}

Task<Harvest> Scatter::read_share(Share share) {
  std::optional<Attempt> own;
  std::optional<Harvest> others;
  Signal progress;
  Scope tasks(runtime_);
  tasks.spawn(run_into(attempt(share), own, progress));
  const Instant asked = runtime_.now();
  const Instant half_time = asked + (settings_.deadline - asked) / 2;
  Wake wake = co_await progress.wait(half_time);

  Reassignment second;
  if (wake != Wake::cancelled && !own) {
    CUVEE_PROBE("scatter.silent_server");
    judge({share.origin(), Lapse::Kind::silent}, asked);
    second = reassign(share);
  } else if (wake != Wake::cancelled && !*own && own->error().is_retryable()) {
    CUVEE_PROBE("scatter.failed_server");
    second = reassign(share);
  }
  const bool asks_others = !second.shares.empty();
  if (asks_others) {
    for (const Share& other : second.shares) {
      runtime_.mark({own ? EventKind::query_retry : EventKind::query_hedge,
                     fmt::format("{} {}; asking {}", share.origin().server->id,
                                 own ? "failed" : "is silent", other.origin().server->id),
                     settings_.query_id});
    }
    tasks.spawn(run_into(gather(std::move(second.shares)), others, progress));
  }

  const auto is_answered = [&] { return own && *own; };
  const auto is_taken_over = [&] { return second.covers_all && others && others->lapses.empty(); };
  const auto is_hopeless = [&] { return own && (others || !asks_others); };
  while (wake != Wake::cancelled && !is_answered() && !is_taken_over() && !is_hopeless()) {
    wake = co_await progress.wait();
  }
  co_await tasks.stop();

  Harvest harvest;
  if (is_answered()) {
    if (asks_others) {
      CUVEE_PROBE("scatter.first_request_won");
    }
    harvest.replies.push_back(**std::move(own));
    co_return harvest;
  }
  if (is_taken_over()) {
    CUVEE_PROBE("scatter.taken_over");
  } else {
    harvest.lapses.push_back(own->error());
  }
  if (others) {
    harvest.add(*std::move(others));
  }
  co_return harvest;
}

/// `share` belongs to the task that spawns this one, and outlives it.
Task<Scatter::Attempt> Scatter::attempt(const Share& share) {
  const Origin origin = share.origin();
  if (share.asked_before.empty()) {
    pool_.budget(origin.server->cluster).note_first_request();
  }
  const Instant asked = runtime_.now();
  const std::shared_ptr<const VersionedQuery> versioned = *adapt(origin);
  InstanceRequest request =
      make_request(share, versioned ? versioned->query() : share.source->request->query());
  std::int64_t segments_asked = std::ssize(request.segments);
  std::optional<std::int64_t> segments_max;
  if (!keep_to_own_partitions(*share.source->routes, share.assignment, version_at(origin),
                              request.query)) {
    // The filter leaves these out. They are named so that the reply counts them all, and any
    // segment beyond that count is one that the broker has not heard of.
    const std::vector<std::string> besides =
        segments_held_besides(*share.source->routes, share.assignment);
    segments_asked += std::ssize(besides);
    segments_max = segments_asked + std::ssize(request.optional_segments);
    request.optional_segments.insert(request.optional_segments.end(), besides.begin(),
                                     besides.end());
  }
  const std::int64_t request_id = request.request_id;
  note_asked(runtime_, settings_.query_id, *origin.server, request, !share.asked_before.empty());
  Result<std::string> bytes = co_await pool_.link(*origin.server)
                                  .ask(std::move(request), settings_.deadline, settings_.receipts);
  if (!bytes) {
    Lapse lapse = lapse_of(origin, bytes.error());
    note_lapse(runtime_, request_id, lapse);
    // Silence was judged at half time.
    if (lapse.kind != Lapse::Kind::silent) {
      judge(lapse, asked);
    }
    co_return lapse;
  }

  // A reply counts by its bytes until it is decoded, and then by its rows.
  const std::size_t size = bytes->size();
  bytes_gathered_ += size;
  if (bytes_gathered_ > room_) {
    co_return Lapse{origin, Lapse::Kind::declined};
  }
  const std::size_t rows = weigh_rows(data_table_row_count(*bytes), size);
  ReplyDecoder decoder{origin,         origin.server->id, share.source->request, versioned,
                       segments_asked, segments_max,      *std::move(bytes)};
  Result<QueryResult<Attempt>> outcome = co_await offload_query_step(
      runtime_, rows, settings_.deadline + decode_grace, room_, std::move(decoder));
  // Its rows grow as they are read, if the query has constants among its columns.
  if (outcome && !*outcome) {
    bytes_gathered_ = room_ + 1;
    co_return Lapse{origin, Lapse::Kind::declined, {}, {outcome->error()}};
  }
  Result<Attempt> decoded = outcome ? Result<Attempt>(std::move(**outcome)) : outcome.error();
  if (bytes_gathered_ <= room_) {
    bytes_gathered_ += decoded && *decoded ? byte_size((*decoded)->rows.rows) : 0;
    bytes_gathered_ -= size;
  }
  if (!decoded) {
    Lapse lapse = lapse_of(origin, decoded.error());
    note_lapse(runtime_, request_id, lapse);
    co_return lapse;
  }
  *decoded ? note_reply(runtime_, **decoded) : note_lapse(runtime_, request_id, decoded->error());
  if (*decoded) {
    pool_.link(*origin.server)
        .health()
        .note_answer(share.source->routes->table->name, runtime_.now());
  } else {
    judge(decoded->error(), asked);
  }
  co_return *std::move(decoded);
}

InstanceRequest Scatter::make_request(const Share& share, const PinotQuery& query) {
  const TableRoutes& routes = *share.source->routes;
  InstanceRequest request{.request_id = pool_.next_request_id(),
                          .query = query,
                          .segments = segments_of(routes, share.assignment),
                          .correlation_id = settings_.correlation_id,
                          .trace = settings_.trace};
  request.query.options["cuveeQueryId"] = std::to_string(settings_.query_id);
  if (const std::optional<std::int64_t>& bytes = share.source->reply_bytes_max) {
    request.query.options["maxServerResponseSizeBytes"] = std::to_string(*bytes);
  }
  for (const std::size_t unit : share.assignment.units) {
    const std::vector<std::string>& more = routes.units[unit].optional_segments;
    request.optional_segments.insert(request.optional_segments.end(), more.begin(), more.end());
  }
  // A new segment that it reads unasked would make up the count, so it must name those it lacks.
  if (routes.table->config && routes.table->config->is_upsert) {
    std::erase_if(request.query.options, [](const auto& option) {
      return equals_ignoring_case(option.first, "ignoreMissingSegments");
    });
  }
  return request;
}

Scatter::Reassignment Scatter::reassign(const Share& share) {
  if (share.asked_before.size() >= settings_.retries || runtime_.now() >= settings_.deadline) {
    return {};
  }
  std::vector<std::size_t> asked = share.asked_before;
  asked.push_back(share.assignment.server);
  std::vector<std::size_t> excluded = asked;
  ReplicaChoice choice = replica_choice(*share.source);
  const std::vector<ServerEndpoint>& servers = share.source->routes->servers;
  for (std::size_t server = 0; server < servers.size(); ++server) {
    if (choice.is_unfit(servers[server])) {
      excluded.push_back(server);
    }
  }
  choice.excluded = excluded;

  Reassignment second;
  std::size_t units_covered = 0;
  RetryBudget& budget = pool_.budget(share.origin().server->cluster);
  for (Assignment& assignment : assign(*share.source->routes, share.assignment.units, choice)) {
    if (budget.spend(runtime_.now())) {
      units_covered += assignment.units.size();
      second.shares.push_back({share.source, std::move(assignment), asked});
    }
  }
  second.covers_all = units_covered == share.assignment.units.size();
  return second;
}

ReplicaChoice Scatter::replica_choice(const Source& source) {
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

Scatter::Adaptation Scatter::adapt(const Origin& origin) {
  const PinotVersion version = version_at(origin);
  if (version == pinot_1_5) {
    return std::shared_ptr<const VersionedQuery>();
  }
  auto found = adaptations_.find({origin.source, version});
  if (found == adaptations_.end()) {
    CUVEE_PROBE("scatter.other_version");
    const TableSnapshot& table = *origin.source->routes->table;
    static const Schema no_schema;
    static const TableConfig no_config;
    QueryResult<VersionedQuery> made = VersionedQuery::make(
        origin.source->request->query(), version, table.schema ? *table.schema : no_schema,
        table.config ? *table.config : no_config);
    found = adaptations_
                .emplace(std::pair(origin.source, version),
                         made ? Adaptation(std::make_shared<const VersionedQuery>(*std::move(made)))
                              : made.error())
                .first;
  }
  Adaptation adapted = found->second;
  if (!adapted) {
    return QueryError{adapted.error().code,
                      fmt::format("{}, but {} of cluster '{}' runs {}{}", adapted.error().message,
                                  origin.server->id, origin.server->cluster, to_string(version),
                                  version == pinot_1_3 ? " or older" : "")};
  }
  return adapted;
}

void Scatter::judge(const Lapse& lapse, Instant asked) {
  if (settings_.policy == Policy::pinot) {
    return;
  }
  const ServerEndpoint& server = *lapse.origin.server;
  ServerHealth& health = pool_.link(server).health();
  if (lapse.is_ill_health()) {
    if (!health.has_failed()) {
      runtime_.log(LogLevel::warning,
                   fmt::format("Avoiding {} of cluster '{}' after query {}: {}", server.id,
                               server.cluster, absl::CHexEscape(settings_.correlation_id),
                               lapse.errors.empty() ? lapse.detail : lapse.errors.front().message));
    }
    health.note_failure(runtime_.now());
  } else if (lapse.kind != Lapse::Kind::declined &&
             health.note_doubt(lapse.origin.source->routes->table->name, asked, runtime_.now())) {
    probe(lapse.origin);
  }
}

void Scatter::probe(const Origin& origin) {
  ServerLink& link = pool_.link(*origin.server);
  if (!link.health().is_probe_due(runtime_.now())) {
    return;
  }
  const TableRoutes& routes = *origin.source->routes;
  const auto position = static_cast<std::size_t>(origin.server - routes.servers.data());
  const auto unit = std::ranges::find_if(routes.units, [position](const RouteUnit& each) {
    return std::ranges::count(each.servers, position) > 0;
  });
  if (unit != routes.units.end()) {
    link.probe(pool_.next_request_id(), routes.table->name, unit->segments.front());
  }
}

}  // namespace cuvee
