#include "sim/check/invariants/flagged_for_a_reason.h"

#include <fmt/core.h>

#include <algorithm>

#include "sim/check/causes/query_causes.h"
#include "sim/check/causes/rate_causes.h"
#include "sim/check/causes/request_causes.h"
#include "sim/check/causes/table_causes.h"

namespace cuvee::sim::check {
namespace {

/// Explains an error that the broker has made itself, by its code. Gives nothing for a code that
/// a broker has no occasion to give.
std::optional<Explanation> explain_own_error(const Circumstances& run, const QueryError& error) {
  switch (error.code) {
    case ErrorCode::table_does_not_exist:
      return explain_missing_table(run, error);
    case ErrorCode::table_is_disabled:
      return explain_disabled_table(run, error);
    case ErrorCode::server_segment_missing:
    case ErrorCode::segment_unavailable:
      return explain_lost_segments(run, error);
    case ErrorCode::execution_timeout:
    case ErrorCode::broker_timeout:
      return explain_timeout(run);
    case ErrorCode::broker_resource_missing:
      return explain_unroutable_table(run, error);
    case ErrorCode::request_send:
      return explain_lost_connection(run, error);
    case ErrorCode::server_not_responding:
      return explain_silence(run, error);
    case ErrorCode::too_many_requests:
      return explain_throttling(run, error);
    case ErrorCode::remote_cluster_unavailable:
      return explain_lost_cluster(run, error);
    case ErrorCode::sql_parsing:
    case ErrorCode::query_execution:
    case ErrorCode::resource_limit_exceeded:
    case ErrorCode::internal:
    case ErrorCode::merge_response:
    case ErrorCode::query_cancellation:
    case ErrorCode::query_validation:
    case ErrorCode::unknown_column:
    case ErrorCode::query_planning:
      return explain_refusal(run, error);
    default:
      return std::nullopt;
  }
}

/// The causes that stand in where the checker cannot know the truth.
std::optional<Cause> find_excuse(const Circumstances& run, const QueryError& error) {
  const Intent::Shape shape = run.query.intent.shape;
  if (shape == Intent::Shape::other || shape == Intent::Shape::no_table) {
    // Nothing in a cluster bears on whether a query on system tables or literals is valid.
    const bool denies_validity =
        error.code == ErrorCode::sql_parsing || error.code == ErrorCode::query_validation ||
        error.code == ErrorCode::unknown_column || error.code == ErrorCode::query_planning ||
        (error.code == ErrorCode::table_does_not_exist && shape == Intent::Shape::other);
    if (denies_validity && !may_be_invalid(run, error) &&
        std::ranges::all_of(run.query.tables, &TableMention::is_system_table)) {
      return std::nullopt;
    }
    return Cause{.kind = Cause::Kind::unread_query};
  }
  // A table is not found if its prefix is another database than the request's. The intent keeps
  // only the latter.
  const bool chooses_database =
      shape == Intent::Shape::stages || !run.query.question.database.empty();
  if (error.code == ErrorCode::table_does_not_exist && chooses_database &&
      may_be_invalid(run, error)) {
    return Cause{.kind = Cause::Kind::invalid_query};
  }
  return find_planted_record(run, error);
}

Explanation explain(const Circumstances& run, const QueryError& error) {
  std::optional<Explanation> explanation =
      is_failed_stage(error) ? explain_failed_stage(run, error) : explain_reply(run, error);
  if (!explanation) {
    explanation = explain_own_error(run, error);
  }
  if (!explanation) {
    return Objection{"no server has sent that, and a broker has no occasion for it"};
  }
  if (!*explanation) {
    if (std::optional<Cause> excuse = find_excuse(run, error)) {
      return caused_by(*std::move(excuse));
    }
  }
  return *std::move(explanation);
}

}  // namespace

Reasons find_reasons(const Circumstances& run) {
  Reasons reasons;
  for (std::size_t index = 0; index < run.response.errors.size(); ++index) {
    const QueryError& error = run.response.errors[index];
    Explanation explanation = explain(run, error);
    if (explanation) {
      for (Cause& cause : *explanation) {
        reasons.causes.emplace_back(std::move(cause)).error = index;
      }
    } else if (!reasons.violation) {
      reasons.violation =
          fmt::format("it has error {}, but {}", to_number(error.code), explanation.error().text);
    }
  }
  return reasons;
}

}  // namespace cuvee::sim::check
