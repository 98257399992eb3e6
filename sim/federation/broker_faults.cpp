#include "sim/federation/broker_faults.h"

#include <algorithm>

#include "broker/protocol/broker_response.h"
#include "broker/protocol/http.h"
#include "broker/protocol/json.h"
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

HttpResponse response_of_fault(const Fault& fault) {
  const std::string reason = "Injected by the fault '" + to_string(fault) + "'";
  if (fault.http) {
    return text_response(fault.code, reason);
  }
  if (fault.kind == FaultKind::garble) {
    return json_response(200, R"({"resultTable":{"dataSchema":{"columnNames":[")");
  }
  return json_response(
      200, to_json_text(BrokerResponse{.errors = {{static_cast<ErrorCode>(fault.code), reason}}}));
}

Task<HttpResponse> answer_at_once(HttpResponse response) { co_return response; }

}  // namespace

Broker::HandlerWrapper answer_by_faults(Runtime& runtime,
                                        std::shared_ptr<std::vector<BrokerFault>> faults) {
  return [&runtime, faults = std::move(faults)](Broker::Handler broker) {
    return [&runtime, faults, broker = std::move(broker)](HttpRequest request) {
      const auto hit = std::ranges::find_if(*faults, [&request](const BrokerFault& entry) {
        const Fault& fault = entry.fault;
        return fault.times != 0 && (request.path() == "/query/sql" || request.path() == "/query") &&
               (fault.table.empty() || names_table(sql_of_request(request), fault.table));
      });
      if (hit == faults->end()) {
        return broker(std::move(request));
      }
      Fault& fault = hit->fault;
      if (fault.times) {
        --*fault.times;
      }
      runtime.mark("fault.answer", request.header("X-Request-Id").value_or(""));
      return answer_at_once(response_of_fault(
          {.kind = fault.kind, .target = fault.target, .code = fault.code, .http = fault.http}));
    };
  };
}

}  // namespace cuvee::sim
