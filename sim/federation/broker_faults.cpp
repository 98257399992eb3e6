#include "sim/federation/broker_faults.h"

#include "broker/base/json.h"
#include "broker/http/http.h"
#include "broker/wire/broker_response.h"
#include "sim/federation/sql_words.h"

namespace cuvee::sim {
namespace {

std::string sql_of_request(const HttpRequest& request) {
  const Result<Json> body = parse_json(request.body, json_values_from_peer_max);
  if (body && body->contains("sql") && body->at("sql").is_string()) {
    return body->at("sql");
  }
  return request.parameter("sql").value_or("");
}

HttpResponse response_of_fault(const fakes::RequestFault& fault) {
  if (fault.kind == fakes::RequestFault::Kind::fail_http) {
    return text_response(fault.code, fault.reason);
  }
  if (fault.kind == fakes::RequestFault::Kind::garble) {
    return json_response(200, R"({"resultTable":{"dataSchema":{"columnNames":[")");
  }
  const QueryError error{static_cast<ErrorCode>(fault.code), fault.reason};
  return json_response(200, to_json_text(BrokerResponse{.errors = {error}}));
}

Task<HttpResponse> answer_at_once(HttpResponse response) { co_return response; }

}  // namespace

Broker::HandlerWrapper answer_by_faults(Runtime& runtime,
                                        std::shared_ptr<std::vector<fakes::RequestFault>> faults) {
  return [&runtime, faults = std::move(faults)](Broker::Handler broker) {
    return [&runtime, faults, broker = std::move(broker)](HttpRequest request) {
      const auto matches = [&request](const fakes::RequestFault& fault) {
        return (request.path() == "/query/sql" || request.path() == "/query") &&
               (fault.table.empty() || names_table(sql_of_request(request), fault.table));
      };
      const fakes::AppliedFaults applied = apply_faults(*faults, matches);
      if (!applied.failure) {
        return broker(std::move(request));
      }
      runtime.mark({.kind = EventKind::fault_answer,
                    .tag = std::string(request.header("X-Request-Id").value_or(""))});
      return answer_at_once(response_of_fault(*applied.failure));
    };
  };
}

}  // namespace cuvee::sim
