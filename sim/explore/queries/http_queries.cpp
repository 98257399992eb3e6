#include "sim/explore/queries/http_queries.h"

#include <fmt/core.h>

#include "broker/http/http.h"

namespace cuvee::sim {

Step::Action draw_http_query(QueryStep query, Dice& dice) {
  if (query.at.find("/broker") == std::string::npos || query.sql.find("${") != std::string::npos) {
    return query;
  }
  HttpStep request{.method = dice.one_of({"GET", "POST"}),
                   .path = "/query/sql",
                   .at = query.at,
                   .database = query.database,
                   .headers = query.headers,
                   .model = query.model};
  const std::string engine = "useMultistageEngine";
  const bool names_its_engine = query.sql.find(engine) != std::string::npos;
  if (const auto option = query.options.find(engine);
      option != query.options.end() && option->second == "true" && dice.percent(70)) {
    query.options.erase(option);
    request.path = "/query";
  } else if (dice.percent(names_its_engine ? 70 : 15)) {
    request.path = "/query";
    if (!names_its_engine) {
      query.options.emplace(engine, "false");
    }
  }
  if (dice.percent(30)) {
    request.headers["Pinot-Use-Http-Status-For-Errors"] = "true";
  }
  const bool traces = dice.percent(15);
  const bool is_get = request.method == "GET";
  std::string options;
  for (const auto& [name, value] : query.options) {
    options +=
        is_get ? fmt::format("SET {}='{}'; ", name, value) : fmt::format("{}={};", name, value);
  }
  if (is_get) {
    request.path += "?sql=" + url_encode(options + query.sql) + (traces ? "&trace=true" : "");
  } else {
    request.body = dump_json({{"sql", query.sql}, {"queryOptions", options}, {"trace", traces}});
  }
  return request;
}

}  // namespace cuvee::sim
