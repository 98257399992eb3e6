#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "broker/base/result.h"

namespace cuvee {

/// Pinot's query error codes. A code that is read from the wire may be any other number too.
enum class ErrorCode : std::int32_t {
  json_parsing = 100,
  sql_parsing = 150,
  timeseries_parsing = 155,
  sql_runtime = 160,
  access_denied = 180,
  table_does_not_exist = 190,
  table_is_disabled = 191,
  query_execution = 200,
  server_shutting_down = 210,
  server_out_of_capacity = 211,
  server_table_missing = 230,
  server_segment_missing = 235,
  scheduling_timeout = 240,
  resource_limit_exceeded = 245,
  execution_timeout = 250,
  segment_unavailable = 305,
  broker_timeout = 400,
  broker_resource_missing = 410,
  broker_instance_missing = 420,
  request_send = 425,
  server_not_responding = 427,
  too_many_requests = 429,
  internal = 450,
  merge_response = 500,
  query_cancellation = 503,
  remote_cluster_unavailable = 510,
  query_validation = 700,
  unknown_column = 710,
  query_planning = 720,
  unknown = 1000,
};

/// One entry of `exceptions`, in a server's reply or a broker's response.
struct QueryError {
  ErrorCode code = ErrorCode::unknown;
  std::string message;

  bool operator==(const QueryError&) const = default;
};

template <class T>
using QueryResult = Result<T, QueryError>;
using QueryStatus = Result<void, QueryError>;

[[nodiscard]] constexpr int to_number(ErrorCode code) { return static_cast<int>(code); }
/// Pinot's name for the code, such as "SQLParsingError". It is empty for 305, as in Pinot, and for
/// a code that Pinot does not have.
[[nodiscard]] std::string_view error_name(ErrorCode code);
[[nodiscard]] bool is_known(ErrorCode code);
/// The HTTP status for the code, when a request has the header Pinot-Use-Http-Status-For-Errors.
[[nodiscard]] int http_status_of(ErrorCode code);
/// Makes an error in the form in which Pinot rejects a query: "<Name>: <detail>", or "<Name>"
/// alone.
[[nodiscard]] QueryError named_error(ErrorCode code, std::string_view detail = {});

}  // namespace cuvee
