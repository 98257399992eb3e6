#include "broker/helix/query_config.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>

#include <cmath>

#include "broker/base/json_fields.h"

namespace cuvee {

Result<QueryConfig> QueryConfig::from_table_json(const Json& json) {
  JsonFields fields(json);
  const auto positive = [&](std::string_view path) {
    const std::optional<std::int64_t> number = fields.integer(path);
    if (number.value_or(1) <= 0) {
      fields.reject(path, "above zero");
    }
    return number;
  };
  QueryConfig config;
  config.timeout_ms = positive("query.timeoutMs");
  config.response_size = {positive("query.maxServerResponseSizeBytes"),
                          positive("query.maxQueryResponseSizeBytes")};
  if (!fields.at("query.useApproximateFunction").is_null()) {
    config.uses_approximate_functions = fields.flag("query.useApproximateFunction");
  }
  const Json& overrides = fields.at("query.expressionOverrideMap");
  if (!overrides.is_null() && !overrides.is_object()) {
    fields.reject("query.expressionOverrideMap", "an object");
  }
  for (const auto& [from, to] : overrides.items()) {
    if (to.is_structured()) {
      fields.reject("query.expressionOverrideMap", "an object of SQL expressions");
    } else if (!to.is_null()) {
      config.expression_overrides[from] = to.is_string() ? to.get<std::string>() : dump_json(to);
    }
  }
  CUVEE_TRY(fields.status());
  return config;
}

std::optional<std::int64_t> parse_data_size(std::string_view written) {
  std::string text = absl::AsciiStrToUpper(std::string(written));
  if (text.ends_with('B')) {
    text.pop_back();
  }
  int shift = 0;
  constexpr std::string_view units = "KMGTP";
  if (const auto unit = units.find(text.empty() ? ' ' : text.back()); unit < units.size()) {
    shift = 10 * static_cast<int>(unit + 1);
    text.pop_back();
  }
  double number = 0;
  if (!absl::SimpleAtod(text, &number) || !(number >= 0 && std::ldexp(number, shift) < 9e18)) {
    return std::nullopt;
  }
  return static_cast<std::int64_t>(std::ldexp(number, shift));
}

}  // namespace cuvee
