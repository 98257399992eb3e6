#include "sim/federation/client.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/base/text.h"
#include "broker/http/http_client.h"
#include "sim/federation/sql_words.h"

namespace cuvee::sim {
namespace {

/// Encodes only what cannot stand in a target, so that the user's own escapes stay as they are.
std::string encode_target(std::string_view target) {
  std::string encoded;
  for (const char& letter : target) {
    const bool is_plain = letter > ' ' && letter < '\x7f' &&
                          std::string_view("\"#<>\\^`{|}").find(letter) == std::string_view::npos;
    encoded += is_plain ? std::string(1, letter) : url_encode({&letter, 1});
  }
  return encoded;
}

Task<HttpResult> call_node(Federation& federation, HttpStep step, HttpFields headers,
                           Duration patience) {
  HttpRequest request{step.method, encode_target(step.path), std::move(headers)};
  request.headers.insert(request.headers.end(), step.headers.begin(), step.headers.end());
  if (!step.database.empty()) {
    request.headers.emplace_back("Database", step.database);
  }
  if (!step.file_name.empty()) {
    attach_upload(request, step.body);
  } else if (!step.body.empty()) {
    request.body = std::move(step.body);
    if (!request.header("Content-Type")) {
      request.headers.emplace_back("Content-Type", "application/json");
    }
  }
  Runtime& client = federation.testbed().client();
  HttpResult reply = co_await http_call(client, federation.http_address(step.at),
                                        std::move(request), client.now() + patience);
  if (!reply) {
    const Error& error = reply.error();
    co_return Error{error.kind,
                    error.kind == Failure::timed_out
                        ? fmt::format("no reply from {} in {}", step.at, to_string(patience))
                        : fmt::format("no reply from {}: {}", step.at, error.message)};
  }
  co_return reply;
}

}  // namespace

std::string node_or_first(const Federation& federation, const std::string& node, Role role) {
  return node.empty() ? node_name(federation.roster().clusters()[0], role) : node;
}

Task<HttpResult> send_query(Federation& federation, QueryStep query, std::string tag) {
  CUVEE_CO_ASSIGN(const Roster::Member* node,
                  federation.roster().find(node_or_first(federation, query.at, Role::broker)));
  std::string options;
  for (const auto& [name, value] : query.options) {
    options += fmt::format("{}{}={}", options.empty() ? "" : ";", name, value);
  }
  Json body = {{"sql", query.sql}};
  if (!options.empty()) {
    body["queryOptions"] = options;
  }
  const bool at_broker = node->role == Role::broker;
  const Duration timeout =
      std::max({timeout_set_in(query.sql), timeout_set_in(options),
                at_broker ? federation.broker_config(node->name).timeout : Duration(0)});
  HttpStep request{.method = "POST",
                   .path = at_broker ? "/query/sql" : "/sql",
                   .at = node->name,
                   .database = std::move(query.database),
                   .headers = std::move(query.headers),
                   .body = dump_json(body)};
  co_return co_await call_node(federation, std::move(request), {{"X-Request-Id", tag}},
                               std::max<Duration>(client_timeout, timeout + 10s));
}

Task<HttpResult> send_request(Federation& federation, HttpStep request, std::string tag) {
  request.at = node_or_first(federation, request.at, Role::controller);
  CUVEE_CO_TRY(federation.roster().find(request.at));
  HttpFields headers;
  if (!tag.empty()) {
    headers.emplace_back("X-Request-Id", std::move(tag));
  }
  co_return co_await call_node(federation, std::move(request), std::move(headers), client_timeout);
}

std::optional<QueryStep> query_in(const HttpStep& request) {
  const HttpRequest sent{.target = encode_target(request.path)};
  const bool at_broker = request.at.find("/broker") != std::string::npos;
  const bool at_controller = request.at.empty() || request.at.ends_with("/controller");
  if (!(at_broker ? sent.path() == "/query/sql" || sent.path() == "/query"
                  : at_controller && sent.path() == "/sql") ||
      (request.method != "GET" && request.method != "POST") || !request.file_name.empty()) {
    return std::nullopt;
  }
  Json fields = Json::object();
  if (request.method == "POST") {
    const Result<Json> body = parse_json(request.body, json_values_from_peer_max);
    fields = body && body->is_object() ? *body : fields;
  } else {
    for (const char* name : {"sql", "queryOptions", "trace"}) {
      fields[name] = sent.parameter(name) ? Json(*sent.parameter(name)) : Json();
    }
  }
  if (!fields["sql"].is_string()) {
    return std::nullopt;
  }
  QueryStep query{fields["sql"], request.at, request.database, {}, request.headers, request.model};
  if (const Json& options = fields["queryOptions"]; options.is_string()) {
    for (const std::string& option : split(options.get<std::string>(), ';')) {
      const std::size_t equals = option.find('=');
      query.options[std::string(trim(option.substr(0, equals)))] = trim(option.substr(equals + 1));
    }
  }
  const auto imply = [&query](const char* name) {
    if (std::ranges::none_of(query.options, [name](const auto& option) {
          return equals_ignoring_case(option.first, name);
        })) {
      query.options[name] = "true";
    }
  };
  if (sent.path() == "/query") {
    imply("useMultistageEngine");
  }
  if (fields["trace"] == true || fields["trace"] == "true") {
    imply("trace");
  }
  return query;
}

}  // namespace cuvee::sim
