#include "broker/engine/execution.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "broker/base/containers.h"
#include "broker/base/probe.h"
#include "broker/compute/query_step.h"
#include "broker/leaf/own_rows.h"

namespace cuvee {
namespace {

/// What has come by the deadline may be merged for this much longer.
constexpr Duration merge_grace = 90ms;

}  // namespace

PlanExecution::PlanExecution(const StageInput& input, const ResolvedQuery& resolved,
                             const Plan& plan, ScatterSettings settings, BrokerResponse& response,
                             std::vector<Loss>& losses)
    : input_(input),
      resolved_(resolved),
      plan_(plan),
      response_(response),
      losses_(losses),
      runtime_(input.engine.servers().runtime()),
      query_id_(settings.query_id),
      deadline_(settings.deadline),
      scatter_(input.engine.servers(), std::move(settings)) {}

QueryStatus PlanExecution::explain() {
  CUVEE_ASSIGN(const std::vector<ServerRequest> requests, divide(plan_.leaves(), std::nullopt));
  std::vector<PlannedRequest> planned = transformed(requests, [](const ServerRequest& request) {
    return PlannedRequest{request.source->leaf, request.source->request.get(),
                          request.target().server->id,
                          segments_of(*request.source->routes, request.assignment).size()};
  });
  response_.rows = input_.settings.is_multi_stage
                       ? plan_.explain_as_text(input_.request.sql, std::move(planned))
                       : plan_.explain(std::move(planned));
  return {};
}

template <class T, class Step>
Task<QueryResult<T>> PlanExecution::compute(std::size_t rows, Instant deadline, Step step) {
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
        input_.settings.is_multi_stage ? ErrorCode::execution_timeout : ErrorCode::broker_timeout,
        fmt::format("Query timed out while merging {} rows", rows_gathered_));
  }
  work_ = work;
  co_return *std::move(outcome);
}

Task<QueryStatus> PlanExecution::run() {
  work_ = std::make_shared<Workspace>(plan_.start());
  QueryStatus status;
  for (int round = 0; status && round < plan_.round_count() && !is_doomed(); ++round) {
    status = co_await run_round(round);
  }
  gathered_.add_statistics(response_);
  const bool has_input =
      !gathered_.replies.empty() || std::ranges::any_of(resolved_.tables, [](const auto& entry) {
        return entry.second.tolerance != Loss::Tolerance::by_dialect;
      });
  if (status && has_rows(input_.settings.dialect(), losses_, has_input)) {
    runtime_.mark({.kind = EventKind::query_merge, .query_id = query_id_});
    QueryResult<Batch> rows = co_await compute<Batch>(
        rows_gathered_ + plan_.estimate_pairs(*work_), deadline_ + merge_grace,
        [plan = plan_](Workspace& work, const StopFlag& stop) {
          QueryResult<Batch> merged = plan.run(work, stop);
          if (!merged && stop.is_raised() && !work.emitted_rows.empty()) {
            CUVEE_PROBE("merge.stopped_midway");
          }
          return merged;
        });
    if (rows) {
      response_.rows = *std::move(rows);
    } else {
      status = rows.error();
    }
  }
  report_usage();
  co_return status;
}

Task<QueryStatus> PlanExecution::run_round(int round) {
  std::vector<Leaf> narrowed;
  if (round > 0) {
    CUVEE_CO_ASSIGN(narrowed, co_await compute<std::vector<Leaf>>(
                                  rows_gathered_, deadline_,
                                  [plan = plan_, round](Workspace& work, const StopFlag& stop) {
                                    return plan.narrow(round, work, stop);
                                  }));
  }
  CUVEE_CO_ASSIGN(std::vector<ServerRequest> requests,
                  divide(round == 0 ? plan_.leaves() : narrowed, round));
  if (is_doomed()) {
    co_return {};
  }
  if (!rounds_.back().own_reads.empty()) {
    auto step = [reads = std::move(rounds_.back().own_reads)](Workspace& work,
                                                              const StopFlag& stop) -> QueryStatus {
      for (const Round::OwnRead& read : reads) {
        CUVEE_ASSIGN(LeafRows rows, answer_from_rows(read.leaf, read.rows(), stop));
        work.add(read.leaf_index, std::move(rows));
        CUVEE_TRY(work.check_room(0));
      }
      return {};
    };
    CUVEE_CO_TRY(co_await compute<void>(rows_gathered_, deadline_, std::move(step)));
  }
  if (!requests.empty() && runtime_.now() >= deadline_) {
    co_return named_error(
        has_asked_ ? ErrorCode::execution_timeout : ErrorCode::broker_timeout,
        fmt::format("Query timed out (time spent: {}ms, timeout: {}ms) for table: {} before "
                    "scattering the request",
                    to_milliseconds(runtime_.now() - input_.began),
                    to_milliseconds(deadline_ - input_.began),
                    plan_.leaves()[requests[0].source->leaf].table));
  }
  if (!requests.empty() && !std::exchange(has_asked_, true)) {
    runtime_.mark({.kind = EventKind::query_scatter, .query_id = query_id_});
  }
  scatter_.make_room(work_->room());
  GatherResult gathered = co_await scatter_.gather(std::move(requests));
  CUVEE_CO_TRY(work_->check_room(scatter_.bytes_gathered()));
  for (ServerReply& reply : gathered.replies) {
    rows_gathered_ += reply.rows.rows.row_count();
    work_->add(reply.target.source->leaf, std::move(reply.rows));
    if (runtime_.takes_claims()) {
      runtime_.claim(MergeClaim{query_id_, reply.target.source->leaf,
                                reply.metadata.number(MetadataKey::request_id)});
    }
  }
  for (const RequestFailure& failure : gathered.failures) {
    const std::string& table = plan_.leaves()[failure.target.source->leaf].table;
    losses_.emplace_back(failure.to_loss()).tolerance = resolved_.tables.at(table).tolerance;
  }
  gathered_.add(std::move(gathered));
  co_return {};
}

QueryResult<std::vector<ServerRequest>> PlanExecution::divide(std::span<const Leaf> leaves,
                                                              std::optional<int> round) {
  CUVEE_ASSIGN(rounds_.emplace_back(), prepare_round(input_, resolved_, leaves, round));
  Round& prepared = rounds_.back();
  for (LeafClaim& claim : prepared.claims) {
    claim.query_id = query_id_;
    runtime_.claim(claim);
  }
  response_.statistics.segments_pruned_by_broker += prepared.segments_pruned;
  loading_segments_.merge(prepared.loading_segments);
  if (!loading_segments_.empty()) {
    response_.extensions["numSegmentsLoading"] = std::to_string(loading_segments_.size());
  }
  std::ranges::move(prepared.losses, std::back_inserter(losses_));
  std::vector<ServerRequest> requests = scatter_.divide(prepared.requests);
  if (!input_.settings.is_multi_stage && !requests.empty()) {
    const TableSettings settings(input_.settings, resolved_.tables.begin()->second.route,
                                 input_.engine.settings().defaults);
    for (MemberRequest& member : prepared.requests) {
      member.reply_bytes_max = settings.reply_bytes_max(*member.routes->table, requests.size());
    }
  }
  return requests;
}

bool PlanExecution::is_doomed() const {
  return !has_rows(input_.settings.dialect(), losses_, true);
}

void PlanExecution::report_usage() {
  auto& statistics = response_.statistics;
  statistics.groups_limit_reached =
      work_ ? work_->usage.groups_limit_reached : statistics.groups_limit_reached;
  if (!input_.settings.is_multi_stage) {
    return;
  }
  // Pinot's multi-stage engine counts every server that it asks as having responded.
  statistics.servers_responded = statistics.servers_queried;
  response_.multi_stage.emplace();
  if (work_) {
    const RunUsage& usage = work_->usage;
    response_.multi_stage = {.groups = static_cast<std::int64_t>(usage.groups),
                             .join_limit_reached = usage.join_limit_reached,
                             .max_rows_in_join = static_cast<std::int64_t>(usage.join_rows),
                             .window_limit_reached = usage.window_limit_reached,
                             .max_rows_in_window = static_cast<std::int64_t>(usage.window_rows),
                             .max_rows_in_operator = static_cast<std::int64_t>(usage.operator_rows),
                             .stage_stats_json = plan_.stage_stats_json(*work_)};
  }
}

}  // namespace cuvee
