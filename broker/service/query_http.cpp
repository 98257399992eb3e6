#include "broker/service/query_http.h"

#include <fmt/core.h>

#include "broker/protocol/json.h"
#include "broker/protocol/text.h"

namespace cuvee {
namespace {

/// Reads "key=value;key=value". Of two with one key, the last wins.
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

Status read_query_body(const std::string& text, QueryRequest& query) {
  CUVEE_ASSIGN(Json body, parse_json(text, json_values_from_peer_max));
  if (!body.is_object() || !body["sql"].is_string()) {
    return invalid("Payload is missing the query string field 'sql'");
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
  if (request.method == "POST") {
    CUVEE_TRY(read_query_body(request.body, query));
  } else if (std::optional<std::string> sql = request.parameter("sql")) {
    query.sql = *std::move(sql);
    query.trace = request.parameter("trace") == "true";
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
