#include "broker/service/endpoints.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/json.h"
#include "broker/base/text.h"

namespace cuvee {
namespace {

/// Reads "key=value;key=value". If a key is repeated, the last value wins.
Result<QueryOptions> parse_query_options(std::string_view text) {
  QueryOptions options;
  for (const std::string& entry : split(text, ';')) {
    const std::string_view option = trim(entry);
    const std::size_t equals = option.find('=');
    if (equals != std::string_view::npos) {
      options[canonical_option_name(trim(option.substr(0, equals)))] =
          trim(option.substr(equals + 1));
    } else if (!option.empty()) {
      return invalid(fmt::format("queryOptions must be key=value;key=value, but has '{}'", option));
    }
  }
  return options;
}

/// The error for a query option that is sent as a field or parameter. Pinot skips it there, and so
/// would answer from the local cluster alone.
Error misplaced_option(std::string_view name) {
  return invalid(
      fmt::format("'{}' is not read there. Write options in the SQL, as in SET key=value;, or in "
                  "the field queryOptions of a POST",
                  name));
}

constexpr std::string_view option_carriers[] = {"queryOptions", "enableMultiClusterRouting"};

Status read_query_body(const std::string& text, QueryRequest& query) {
  CUVEE_ASSIGN(Json body, parse_json(text, json_values_from_peer_max));
  if (!body.is_object() || !body["sql"].is_string()) {
    return invalid("Payload is missing the query string field 'sql'");
  }
  for (const auto& [name, value] : body.items()) {
    const auto is_meant = [&](std::string_view carrier) { return resembles(name, carrier); };
    if (name != "queryOptions" && name != "sql" && !value.is_null() &&
        std::ranges::any_of(option_carriers, is_meant)) {
      return misplaced_option(name);
    }
  }
  query.sql = std::move(body["sql"].get_ref<std::string&>());
  if (const Json& options = body["queryOptions"]; options.is_string()) {
    CUVEE_ASSIGN(query.options, parse_query_options(options.get_ref<const std::string&>()));
  } else if (!options.is_null()) {
    return invalid("queryOptions must be a string such as \"timeoutMs=1000;key=value\"");
  }
  const Json& trace = body["trace"];
  query.trace = trace == true || trace == "true";
  return {};
}

}  // namespace

Result<QueryRequest> read_query_request(const HttpRequest& request) {
  QueryRequest query;
  for (const std::string_view name : option_carriers) {
    if (!request.parameter(name).value_or("").empty()) {
      return misplaced_option(name);
    }
  }
  if (request.method == "POST") {
    CUVEE_TRY(read_query_body(request.body, query));
    if (std::optional<std::string> wants_cursor = request.parameter("getCursor")) {
      query.options.emplace("getCursor", *std::move(wants_cursor));
    }
  } else if (std::optional<std::string> sql = request.parameter("sql")) {
    query.sql = *std::move(sql);
    query.trace = equals_ignoring_case(request.parameter("trace").value_or(""), "true");
  } else {
    return invalid("The request is missing the parameter 'sql'");
  }
  query.database = request.header("Database").value_or("");
  query.tag = request.header("X-Request-Id").value_or("");
  return query;
}

HttpResponse to_http_response(const BrokerResponse& response, bool status_tells_errors) {
  const QueryError* first = response.errors.empty() ? nullptr : &response.errors.front();
  HttpResponse http =
      json_response(first != nullptr && status_tells_errors ? http_status_of(first->code) : 200,
                    to_json_text(response));
  http.headers.emplace_back("X-Pinot-Error-Code",
                            std::to_string(first != nullptr ? to_number(first->code) : -1));
  return http;
}

}  // namespace cuvee
