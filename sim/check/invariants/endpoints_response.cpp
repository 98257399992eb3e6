#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "broker/base/text.h"
#include "sim/check/causes/explanation.h"
#include "sim/check/causes/request_causes.h"
#include "sim/check/invariants/endpoints.h"

// The form of a query's response: its ids, its counts, and how its exceptions go with its rows.

namespace cuvee::sim::check {
namespace {

using Summary = std::optional<std::string>;

/// The errors for lost rows, in the order of docs/broker.md. A server's own come before them.
constexpr ErrorCode loss_codes[] = {ErrorCode::request_send,
                                    ErrorCode::server_not_responding,
                                    ErrorCode::table_does_not_exist,
                                    ErrorCode::broker_resource_missing,
                                    ErrorCode::table_is_disabled,
                                    ErrorCode::segment_unavailable,
                                    ErrorCode::remote_cluster_unavailable};

bool has_error(const BrokerResponse& response, ErrorCode code, std::string_view words = {}) {
  return std::ranges::any_of(response.errors, [&](const QueryError& error) {
    return error.code == code && says(error, words);
  });
}

bool has_only_losses(const BrokerResponse& response) {
  return std::ranges::all_of(response.errors, [](const QueryError& error) {
    return std::ranges::count(loss_codes, error.code) > 0;
  });
}

Summary check_ids(const BrokerFacts& broker, const QueryRecord& query,
                  const BrokerResponse& response) {
  if (response.request_id != query.id ||
      (!broker.joins_as.empty() && response.broker_id != broker.joins_as)) {
    return "its requestId or brokerId is not that of the query";
  }
  // A query that is refused or stopped before it is parsed has no options yet.
  const bool is_parsed = !response.is_partial() || !query.exchanges->empty();
  if (is_parsed && response.client_request_id != query.intent.client_id) {
    return "its clientRequestId is not the option clientQueryId";
  }
  return std::nullopt;
}

Summary check_time_used(const QueryRecord& query, const BrokerResponse& response) {
  Instant first_reply = query.exchanges->empty() ? query.began : query.ended;
  for (const Exchange& exchange : *query.exchanges) {
    first_reply = std::min(first_reply, exchange.answered);
  }
  const Duration shortest =
      first_reply - (query.exchanges->empty() ? query.began : query.exchanges->front().sent);
  if (response.time_used_ms < to_milliseconds(shortest) ||
      response.time_used_ms > to_milliseconds(query.ended - query.began)) {
    return fmt::format("its timeUsedMs is {}, but it took {}", response.time_used_ms,
                       to_string(query.ended - query.began));
  }
  return std::nullopt;
}

/// Pinot counts a server once for each type of table that it is asked about.
Summary check_server_counts(const QueryRecord& query, const BrokerResponse& response) {
  if (!response.rows) {
    return std::nullopt;
  }
  std::set<std::pair<std::string_view, std::optional<TableType>>> merged;
  for (const MergeClaim& merge : query.claims.merges) {
    const auto reply = std::ranges::find(*query.exchanges, merge.request_id, &Exchange::request_id);
    if (reply != query.exchanges->end()) {
      merged.emplace(reply->server, table_type_of(reply->table));
    }
  }
  std::int64_t mute = 0;
  for (const QueryError& error : response.errors) {
    if (error.code == ErrorCode::server_not_responding && says(error, "] not responded")) {
      mute = std::ssize(split_names(*text_between(error.message, "[", "]")));
    }
  }
  const std::int64_t asked = response.statistics.servers_queried;
  const std::int64_t answering = response.statistics.servers_responded;
  if (asked < std::ssize(merged) || (!response.is_partial() && asked > std::ssize(merged)) ||
      asked - answering != mute || answering < 0) {
    return fmt::format(
        "it counts {} servers asked and {} answering, but merges {} and names {} as silent", asked,
        answering, merged.size(), mute);
  }
  return std::nullopt;
}

Summary check_tables_queried(const QueryRecord& query, const BrokerResponse& response) {
  const auto is_its_table = [&](const std::string& name) {
    return to_upper(name) == raw_table_name(to_upper(query.intent.full_table()));
  };
  const std::vector<std::string>& tables = response.tables_queried;
  if (query.intent.shape == Intent::Shape::one_table && response.rows &&
      !query.exchanges->empty() && (tables.empty() || !std::ranges::all_of(tables, is_its_table))) {
    return fmt::format("its tablesQueried is [{}]", fmt::join(tables, ", "));
  }
  return std::nullopt;
}

Summary check_exceptions(const QueryRecord& query, const BrokerResponse& response) {
  const std::vector<QueryError>& errors = response.errors;
  if (query.intent.shape == Intent::Shape::stages) {
    if (has_error(response, ErrorCode::segment_unavailable)) {
      return "it has error 305, which the multi-stage dialect gives as 235";
    }
    return std::ranges::adjacent_find(errors) != errors.end() ? Summary("it has an error twice")
                                                              : std::nullopt;
  }
  const auto place = [](const QueryError& error) {
    return std::ranges::find(loss_codes, error.code);
  };
  if (response.rows && has_only_losses(response) && !std::ranges::is_sorted(errors, {}, place)) {
    return "its errors are not in the order of their codes' causes";
  }
  return std::nullopt;
}

/// Each limit that stops a step has a field of its own, beside its error.
Summary check_limit_fields(const QueryRecord& query, const BrokerResponse& response) {
  const MultiStageStatistics usage = response.multi_stage.value_or(MultiStageStatistics());
  if (query.intent.shape == Intent::Shape::stages && response.rows && !response.multi_stage) {
    return "it lacks the fields of a multi-stage response";
  }
  const bool has_groups_error =
      has_error(response, ErrorCode::resource_limit_exceeded, "reached numGroupsLimit");
  for (const auto& [field, is_set, has_its_error] :
       {std::tuple("maxRowsInJoinReached", usage.join_limit_reached,
                   has_error(response, ErrorCode::resource_limit_exceeded, "maxRowsInJoin")),
        std::tuple("maxRowsInWindowReached", usage.window_limit_reached,
                   has_error(response, ErrorCode::resource_limit_exceeded, "maxRowsInWindow")),
        std::tuple("numGroupsLimitReached", response.statistics.groups_limit_reached,
                   has_groups_error)}) {
    if (has_its_error && !is_set) {
      return fmt::format("it has the error of a limit, but {} is false", field);
    }
  }
  return std::nullopt;
}

/// A query on a table keeps the rows that came. A join or a call of cluster() has all or none,
/// unless an option says otherwise.
Summary check_rows_kept(const QueryRecord& query, const BrokerResponse& response) {
  const Intent& intent = query.intent;
  if (response.errors.empty() || intent.drops_rows) {
    return std::nullopt;
  }
  const bool has_call = !intent.called_clusters.empty();
  const bool skips_shards = has_call && intent.is_on("skip_unavailable_shards");
  if (intent.shape == Intent::Shape::stages) {
    return response.rows && !skips_shards && std::ranges::any_of(response.errors, is_failed_stage)
               ? Summary("it has rows, although a request of a multi-stage query has failed")
               : std::nullopt;
  }
  if (intent.shape != Intent::Shape::one_table || !has_only_losses(response)) {
    return std::nullopt;
  }
  if (has_call && !skips_shards) {
    return response.rows ? Summary("it has rows, although a shard lacks some and is not skipped")
                         : std::nullopt;
  }
  if (!response.rows && !query.claims.merges.empty()) {
    return "it has no rows, although some servers have answered";
  }
  const bool lacks_only_clusters = std::ranges::all_of(response.errors, [](const auto& error) {
    return error.code == ErrorCode::remote_cluster_unavailable;
  });
  if (response.rows && query.claims.merges.empty() && !has_call && !lacks_only_clusters) {
    return "it has rows, although no server has answered";
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> check_response_form(const BrokerFacts& broker, const QueryRecord& query,
                                               const BrokerResponse& response) {
  // A query that does not parse has no ids, nor has a controller's word that it lost the broker.
  const bool may_not_parse = !response.errors.empty() && query.exchanges->empty() &&
                             !has_error(response, ErrorCode::too_many_requests);
  if (!response.request_id && (may_not_parse || query.question.node != query.broker)) {
    return std::nullopt;
  }
  Summary summary = check_ids(broker, query, response);
  for (const auto check : {check_time_used, check_server_counts, check_tables_queried,
                           check_exceptions, check_limit_fields, check_rows_kept}) {
    summary = summary ? summary : check(query, response);
  }
  return summary;
}

}  // namespace cuvee::sim::check
