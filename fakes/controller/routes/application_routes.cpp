#include <fmt/core.h>

#include "broker/helix/application_quotas.h"
#include "fakes/controller/rest.h"

namespace cuvee::fakes {
namespace {

Task<RestResult<ApplicationQuotas>> application_quotas_of(Transaction& store) {
  CUVEE_CO_ASSIGN(const auto found,
                  co_await store.find<ApplicationQuotas>(ApplicationQuotas::path(store.paths())));
  co_return found.value_or(ApplicationQuotas{});
}

Task<RestReply> list_application_quotas(Transaction& store, const HttpRequest& /*request*/) {
  CUVEE_CO_ASSIGN(const ApplicationQuotas quotas, co_await application_quotas_of(store));
  co_return json_reply(quotas.rates);
}

Task<RestReply> show_application_quota(Transaction& store, const HttpRequest& request) {
  CUVEE_CO_ASSIGN(const ApplicationQuotas quotas, co_await application_quotas_of(store));
  CUVEE_CO_ASSIGN(const StringMap config, co_await cluster_config_of(store));
  const std::optional<double> rate = quotas.rate_of(request.path_value("application"), config);
  co_return rate ? json_reply(*rate) : HttpResponse{.status = 204};
}

/// A call without the parameter clears the quota.
Task<RestReply> set_application_quota(Transaction& store, const HttpRequest& request) {
  const std::string& application = request.path_value("application");
  CUVEE_CO_ASSIGN(ApplicationQuotas quotas, co_await application_quotas_of(store));
  quotas.rates.erase(application);
  if (const std::optional<std::string> text = request.parameter("maxQueriesPerSecond")) {
    const std::optional<double> rate = parse_query_rate(*text);
    if (!rate) {
      co_return RestError{500, "Application query quota value is not a number"};
    }
    quotas.rates[application] = *rate;
  }
  store.put(ApplicationQuotas::path(store.paths()), quotas);
  co_return status_reply(
      fmt::format("Query quota for application {} successfully updated", application));
}

}  // namespace

void add_application_routes(RestApi& rest) {
  rest.add("GET", "/applicationQuotas", list_application_quotas);
  rest.add("GET", "/applicationQuotas/{application}", show_application_quota);
  rest.add("POST", "/applicationQuotas/{application}", set_application_quota);
}

}  // namespace cuvee::fakes
