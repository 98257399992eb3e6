#include "broker/engine/query_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "broker/bind/single_stage/overrides.h"
#include "broker/compute/query_step.h"
#include "broker/engine/multi_stage_rules.h"
#include "broker/leaf/leaf_overrides.h"
#include "broker/leaf/own_rows.h"
#include "broker/routing/pruning.h"

namespace cuvee {
namespace {

/// What has come by the deadline may be merged for this much longer.
constexpr Duration merge_grace = 90ms;
/// Planning holds the loop. These leave room for the longest SQL, and end it in about a second.
constexpr std::size_t planning_bytes_max = std::size_t{1} << 30;
constexpr std::size_t planning_effort_max = std::size_t{1} << 27;
/// About 25 days: any longer timeout is as good, and could overflow a clock.
constexpr std::int64_t timeout_ms_max = INT32_MAX;

/// Pinot's order: what servers said comes first.
void put_in_order(std::vector<QueryError>& errors) {
  static constexpr std::array later = {
      ErrorCode::merge_response,          ErrorCode::request_send,
      ErrorCode::server_not_responding,   ErrorCode::table_does_not_exist,
      ErrorCode::broker_resource_missing, ErrorCode::table_is_disabled,
      ErrorCode::segment_unavailable};
  const auto key = [](const QueryError& error) {
    const auto* found = std::ranges::find(later, error.code);
    return std::tuple(found == later.end() ? -1 : found - later.begin(), error.code,
                      std::string_view(error.message));
  };
  std::ranges::sort(errors, {}, key);
}

std::vector<PlannedRequest> planned_requests(const std::vector<Share>& shares) {
  std::vector<PlannedRequest> requests;
  requests.reserve(shares.size());
  for (const Share& share : shares) {
    requests.push_back(
        {.leaf = share.source->leaf,
         .request = share.source->request.get(),
         .server = share.origin().server->id,
         .segment_count = segments_of(*share.source->routes, share.assignment).size()});
  }
  return requests;
}

}  // namespace

QueryRun::QueryRun(Engine& engine, RunningQuery& running, QueryRequest request,
                   FederationView federation)
    : engine_(engine),
      runtime_(engine.servers().runtime()),
      running_(running),
      id_(running.id),
      began_(runtime_.now()),
      request_(std::move(request)),
      federation_(std::move(federation)) {}

Task<Result<BrokerResponse, Rejection>> QueryRun::answer() {
  const QueryStatus status = co_await execute();
  if (rejection_) {
    co_return *rejection_;
  }
  std::vector<QueryError>& errors = response_.errors;
  put_in_order(errors);
  if (settings_.is_multi_stage) {
    reword_for_multi_stage(errors);
  }
  if (!status) {
    errors.insert(errors.begin(), status.error());
  }
  // Pinot sets only the field, which its clients do not read.
  if (response_.statistics.groups_limit_reached && status && federation_.policy != Policy::pinot) {
    errors.push_back(named_error(ErrorCode::resource_limit_exceeded,
                                 "A server reached numGroupsLimit, so groups may be missing and "
                                 "totals short. Raise that option, or narrow the query"));
  }
  if (federation_.policy == Policy::pinot && response_.statistics.servers_queried == 0) {
    missing_clusters_.clear();
  }
  errors.insert(errors.end(), missing_clusters_.begin(), missing_clusters_.end());
  if (response_.rows && settings_.drops_results) {
    response_.dropped_row_count = static_cast<std::int64_t>(response_.rows->row_count());
    response_.rows.reset();
  }
  if (!loading_segments_.empty()) {
    response_.extensions["numSegmentsLoading"] = std::to_string(loading_segments_.size());
  }
  response_.time_used_ms = to_milliseconds(runtime_.now() - began_);
  co_return std::move(response_);
}

template <class T, class Step>
Task<QueryResult<T>> QueryRun::compute(std::size_t rows, Instant deadline, Step step) {
  const Instant began = runtime_.now();
  const std::shared_ptr<Workspace> work = std::exchange(work_, nullptr);
  auto run = [work, step = std::move(step)](const StopFlag& stop, bool is_trial) {
    if (!is_trial) {
      return step(*work, stop);
    }
    Workspace copy = *work;
    QueryResult<T> outcome = step(copy, stop);
    *work = std::move(copy);
    return outcome;
  };
  Result<QueryResult<T>> outcome =
      co_await offload_query_step(runtime_, weigh_rows(rows, work->bytes_held), deadline,
                                  work->limits.bytes_max, std::move(run));
  response_.statistics.reduce_time_ms += to_milliseconds(runtime_.now() - began);
  if (!outcome && outcome.error().kind == Failure::cancelled) {
    co_return named_error(ErrorCode::query_cancellation);
  }
  if (!outcome) {
    co_return named_error(
        settings_.is_multi_stage ? ErrorCode::execution_timeout : ErrorCode::broker_timeout,
        fmt::format("Query timed out while merging {} rows", rows_gathered_));
  }
  work_ = work;
  co_return *std::move(outcome);
}

Task<QueryStatus> QueryRun::execute() {
  CUVEE_CO_TRY(read_statement());
  const Allowance for_planning{.bytes = planning_bytes_max, .effort = planning_effort_max};
  CUVEE_CO_ASSIGN(const std::optional<Plan> made,
                  run_query_step(for_planning, [this] { return make_plan(); }));
  if (!made) {
    co_return {};
  }
  const Plan& plan = *made;
  const ScatterSettings settings = scatter_settings();
  if (statement_.explain) {
    Scatter scatter(engine_.servers(), settings);
    CUVEE_CO_ASSIGN(const std::vector<Share> shares,
                    share_out(plan.leaves(), std::nullopt, scatter));
    response_.rows = settings_.is_multi_stage
                         ? plan.explain_as_text(request_.sql, planned_requests(shares))
                         : plan.explain(planned_requests(shares));
    co_return {};
  }
  work_ = std::make_shared<Workspace>(plan.start());
  Harvest harvest;
  QueryStatus status = co_await ask_servers(plan, harvest, settings);
  const bool is_void = voids_answer(plan, harvest);
  if (!settings_.is_multi_stage || harvest.lapses.empty()) {
    harvest.report(response_);
  } else if (is_void) {
    status = report_failed_stage(harvest, response_);
  } else {
    response_.errors.push_back(report_failed_stage(harvest, response_));
  }
  if (status && !is_void &&
      (!harvest.replies.empty() || response_.errors.empty() || !sharded_.empty())) {
    QueryResult<Batch> rows = co_await compute<Batch>(
        rows_gathered_ + plan.foresee_pairs(*work_), settings.deadline + merge_grace,
        [plan](Workspace& work, const StopFlag& stop) { return plan.run(work, stop); });
    if (rows) {
      response_.rows = *std::move(rows);
    } else {
      status = rows.error();
    }
  }
  report_usage(plan);
  co_return status;
}

Task<QueryStatus> QueryRun::ask_servers(const Plan& plan, Harvest& harvest,
                                        const ScatterSettings& settings) {
  Scatter scatter(engine_.servers(), settings);
  bool has_asked = false;
  for (int round = 0; round < plan.round_count() && !voids_answer(plan, harvest); ++round) {
    std::vector<Leaf> narrowed;
    if (round > 0) {
      CUVEE_CO_ASSIGN(narrowed, co_await compute<std::vector<Leaf>>(
                                    rows_gathered_, settings.deadline,
                                    [plan, round](Workspace& work, const StopFlag& stop) {
                                      return plan.narrow(round, work, stop);
                                    }));
    }
    CUVEE_CO_ASSIGN(std::vector<Share> shares,
                    share_out(round == 0 ? plan.leaves() : narrowed, round, scatter));
    if (lacks_shard_) {
      break;
    }
    if (!own_reads_.empty()) {
      auto step = [reads = std::exchange(own_reads_, {})](Workspace& work,
                                                          const StopFlag& stop) -> QueryStatus {
        for (const OwnRead& read : reads) {
          CUVEE_ASSIGN(LeafRows rows, answer_from_rows(read.leaf, read.rows(), stop));
          work.add(read.leaf_index, std::move(rows));
          CUVEE_TRY(work.check_room(0));
        }
        return {};
      };
      CUVEE_CO_TRY(co_await compute<void>(rows_gathered_, settings.deadline, std::move(step)));
    }
    if (!shares.empty() && runtime_.now() >= settings.deadline) {
      co_return named_error(
          has_asked ? ErrorCode::execution_timeout : ErrorCode::broker_timeout,
          fmt::format("Query timed out (time spent: {}ms, timeout: {}ms) for table: {} before "
                      "scattering the request",
                      to_milliseconds(runtime_.now() - began_),
                      to_milliseconds(settings.deadline - began_),
                      plan.leaves()[shares[0].source->leaf].table));
    }
    if (!shares.empty() && !std::exchange(has_asked, true)) {
      runtime_.mark({.kind = EventKind::query_scatter, .query_id = id_});
    }
    scatter.make_room(work_->room());
    Harvest gathered = co_await scatter.gather(std::move(shares));
    CUVEE_CO_TRY(work_->check_room(scatter.bytes_gathered()));
    for (Reply& reply : gathered.replies) {
      rows_gathered_ += reply.rows.rows.row_count();
      work_->add(reply.origin.source->leaf, std::move(reply.rows));
    }
    harvest.add(std::move(gathered));
  }
  co_return {};
}

void QueryRun::report_usage(const Plan& plan) {
  if (work_) {
    response_.statistics.groups_limit_reached = work_->usage.groups_limit_reached;
  }
  if (settings_.is_multi_stage) {
    response_.multi_stage = work_ ? multi_stage_statistics(plan, *work_) : MultiStageStatistics();
  }
}

QueryResult<std::vector<Share>> QueryRun::share_out(std::span<const Leaf> leaves,
                                                    std::optional<int> round, Scatter& scatter) {
  sources_.emplace_back();
  for (std::size_t leaf = 0; leaf < leaves.size(); ++leaf) {
    if (!round || leaves[leaf].round == *round) {
      const auto sharded = sharded_.find(leaves[leaf].table);
      CUVEE_TRY(sharded != sharded_.end()
                    ? add_shards(leaf, leaves[leaf], sharded->second)
                    : add_sources(leaf, leaves[leaf], routes_.at(leaves[leaf].table)));
    }
  }
  std::vector<Share> shares = scatter.divide(sources_.back());
  if (!settings_.is_multi_stage && !shares.empty()) {
    limit_replies(shares.size());
  }
  return shares;
}

void QueryRun::limit_replies(std::size_t request_count) {
  const TableSettings settings = table_settings(routes_.begin()->second);
  for (Source& source : sources_.back()) {
    source.reply_bytes_max = settings.reply_bytes_max(*source.routes->table, request_count);
  }
}

QueryResult<std::optional<LeafRequest>> QueryRun::ask_member(const Leaf& leaf, const Member& member,
                                                             const TableSnapshot& table) const {
  const OverrideEntries own = settings_.is_multi_stage || member.schema == nullptr
                                  ? OverrideEntries()
                                  : table_settings(routes_.at(leaf.table)).own_overrides(table);
  if (own.empty()) {
    return LeafRequest::make(leaf, member);
  }
  CUVEE_ASSIGN(const Leaf overridden,
               override_for_member(
                   leaf, member,
                   parse_overrides(own, runtime_.time_of_day(), engine_.settings().plan.zone)));
  return LeafRequest::make(overridden, member);
}

QueryStatus QueryRun::add_sources(std::size_t leaf, const Leaf& request, const QueryRoute& route) {
  std::vector<QueryError> left_out = route.errors;
  for (const RoutedMember& routed : route.members) {
    const TableSnapshot& table = *routed.routes->table;
    const Member member{.cluster = routed.cluster,
                        .table = table.name,
                        .schema = table.schema.get(),
                        .time_boundary = routed.time_filter,
                        .shard_number = routed.shard_number,
                        .planned = routes_.at(request.table).schema.get(),
                        .null_handling = table.config && table.config->null_handling};
    CUVEE_ASSIGN(std::optional<LeafRequest> asked, ask_member(request, member, table));
    std::int64_t& pruned = response_.statistics.segments_pruned_by_broker;
    // A lost offline segment can pull the time boundary back, and so cost the rows of others.
    const bool moves_boundary =
        routed.time_filter && table_type_of(table.name) == TableType::offline;
    if (routed.unavailable && moves_boundary) {
      left_out.push_back(*routed.unavailable);
    }
    if (!asked) {
      pruned += static_cast<std::int64_t>(count_segments(*routed.routes));
      continue;
    }
    const auto [kept, segments_pruned] = prune(routed.routes, asked->query().filter);
    pruned += static_cast<std::int64_t>(segments_pruned);
    sources_.back().push_back({leaf, kept, std::make_shared<LeafRequest>(*std::move(asked))});
    bool lacks_segment = false;
    for (const std::string& segment : kept->unavailable) {
      if (routed.routes->is_loading(segment, federation_.now)) {
        loading_segments_.insert({routed.cluster, table.name, segment});
      } else {
        lacks_segment = true;
      }
    }
    if (routed.unavailable && !moves_boundary && lacks_segment) {
      left_out.push_back(*routed.unavailable);
    }
  }
  response_.errors.insert(response_.errors.end(), left_out.begin(), left_out.end());
  return {};
}

ScatterSettings QueryRun::scatter_settings() const {
  std::optional<std::int64_t> of_tables;
  std::optional<bool> tables_fix_replica;
  for (const auto& [key, routed] : routes_) {
    tables_fix_replica = std::max(tables_fix_replica, uses_fixed_replica(routed));
    if (routed.timeout_ms) {
      of_tables = std::min(*routed.timeout_ms, of_tables.value_or(INT64_MAX));
    }
  }
  const std::int64_t timeout_ms = settings_.timeout_ms.value_or(
      of_tables.value_or(to_milliseconds(engine_.settings().timeout)));
  const bool is_fixed = settings_.uses_fixed_replica.value_or(
      tables_fix_replica.value_or(engine_.settings().defaults.uses_fixed_replica));
  return {.query_id = id_,
          .correlation_id = response_.client_request_id.value_or(std::to_string(id_)),
          .trace = request_.trace || settings_.trace,
          .turn = is_fixed ? 0 : static_cast<std::uint64_t>(id_),
          .retries = engine_.settings().retries,
          .deadline = began_ + 1ms * std::clamp<std::int64_t>(timeout_ms, 1, timeout_ms_max),
          .receipts = running_.receipts,
          .policy = federation_.policy};
}

}  // namespace cuvee
