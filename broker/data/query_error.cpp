#include "broker/data/query_error.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace cuvee {

namespace {

struct ErrorFacts {
  ErrorCode code;
  int http_status;
  std::string_view name;
};

constexpr ErrorFacts error_facts[] = {
    {ErrorCode::json_parsing, 400, "JsonParsingError"},
    {ErrorCode::sql_parsing, 400, "SQLParsingError"},
    {ErrorCode::timeseries_parsing, 400, "TimeseriesParsingError"},
    {ErrorCode::sql_runtime, 500, "SQLRuntimeError"},
    {ErrorCode::access_denied, 403, "AccessDenied"},
    {ErrorCode::table_does_not_exist, 404, "TableDoesNotExistError"},
    {ErrorCode::table_is_disabled, 404, "TableIsDisabledError"},
    {ErrorCode::query_execution, 500, "QueryExecutionError"},
    {ErrorCode::server_shutting_down, 503, "ServerShuttingDown"},
    {ErrorCode::server_out_of_capacity, 503, "ServerOutOfCapacity"},
    {ErrorCode::server_table_missing, 404, "ServerTableMissing"},
    {ErrorCode::server_segment_missing, 404, "ServerSegmentMissing"},
    {ErrorCode::scheduling_timeout, 408, "QuerySchedulingTimeoutError"},
    {ErrorCode::resource_limit_exceeded, 503, "ServerResourceLimitExceededError"},
    {ErrorCode::execution_timeout, 408, "ExecutionTimeoutError"},
    {ErrorCode::segment_unavailable, 503, ""},
    {ErrorCode::broker_timeout, 408, "BrokerTimeoutError"},
    {ErrorCode::broker_resource_missing, 503, "BrokerResourceMissingError"},
    {ErrorCode::broker_instance_missing, 503, "BrokerInstanceMissingError"},
    {ErrorCode::request_send, 503, "BrokerRequestSend"},
    {ErrorCode::server_not_responding, 503, "ServerNotResponding"},
    {ErrorCode::too_many_requests, 429, "TooManyRequests"},
    {ErrorCode::internal, 500, "InternalError"},
    {ErrorCode::merge_response, 500, "MergeResponseError"},
    {ErrorCode::query_cancellation, 503, "QueryCancellationError"},
    {ErrorCode::remote_cluster_unavailable, 503, "RemoteClusterUnavailable"},
    {ErrorCode::query_validation, 400, "QueryValidationError"},
    {ErrorCode::unknown_column, 400, "UnknownColumnError"},
    {ErrorCode::query_planning, 400, "QueryPlanningError"},
    {ErrorCode::unknown, 500, "UnknownError"},
};

const ErrorFacts* facts_of_error(ErrorCode code) {
  const auto* found = std::ranges::find(error_facts, code, &ErrorFacts::code);
  return found == std::end(error_facts) ? nullptr : found;
}

}  // namespace

std::string_view error_name(ErrorCode code) {
  return is_known(code) ? facts_of_error(code)->name : std::string_view();
}

bool is_known(ErrorCode code) { return facts_of_error(code) != nullptr; }

int http_status_of(ErrorCode code) {
  return is_known(code) ? facts_of_error(code)->http_status : 500;
}

QueryError named_error(ErrorCode code, std::string_view detail) {
  const std::string_view name = error_name(code);
  return {code, fmt::format("{}{}{}", name, name.empty() || detail.empty() ? "" : ": ", detail)};
}

}  // namespace cuvee
