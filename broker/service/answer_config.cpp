#include "broker/service/config_parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/compute/aggregates/hyper_log_log.h"

namespace cuvee {
namespace {

Result<std::optional<std::int64_t>> read_size(PropertyReader& reader, std::string_view key) {
  const std::optional<std::string> text = reader.text(key);
  const std::optional<std::int64_t> bytes = text ? parse_data_size(*text) : std::nullopt;
  if (text && bytes.value_or(0) <= 0) {
    return invalid(fmt::format("{} must be a size such as 100M, not '{}'", key, *text));
  }
  return bytes;
}

/// Pinot's own rewriters give its dialect, or serve functions that are refused by name. Another
/// class could change any query, and so could the lack of the two that say what a key refers to.
Status check_rewriters(PropertyReader& reader, std::string_view key, std::string_view package,
                       std::initializer_list<std::string_view> needed) {
  const std::vector<std::string> classes = reader.list(key);
  for (const std::string& name : classes) {
    if (!name.starts_with(package)) {
      return invalid(fmt::format("{} names {}, which this broker cannot run", key, name));
    }
  }
  for (const std::string_view name : needed) {
    if (!classes.empty() && std::ranges::count(classes, fmt::format("{}{}", package, name)) == 0) {
      return invalid(fmt::format("{} lacks {}, which this broker cannot turn off", key, name));
    }
  }
  return {};
}

}  // namespace

Status read_query_defaults(PropertyReader& reader, QueryDefaults& defaults) {
  AggregateRewrites& aggregates = defaults.aggregates;
  CUVEE_ASSIGN(const std::int64_t log2m,
               reader.number("default.hyperloglog.log2m", 0, INT32_MIN, INT32_MAX));
  if (log2m > 0 && log2m != HyperLogLog::default_log2m) {
    aggregates.hll_log2m = static_cast<int>(log2m);
  }
  for (const auto& [key, flag] : std::initializer_list<std::pair<std::string_view, bool*>>{
           {"enable.distinct.count.bitmap.override", &aggregates.counts_distinct_by_bitmap},
           {"pinot.broker.use.approximate.function", &aggregates.approximates},
           {"pinot.broker.query.enable.auto.rewrite.aggregation.type",
            &aggregates.keeps_column_types},
           {"pinot.broker.use.fixed.replica", &defaults.uses_fixed_replica},
           {"pinot.query.sse.parsing.legacy.literal.unescaping",
            &defaults.unescapes_quotes_again}}) {
    CUVEE_ASSIGN(*flag, reader.flag(key, *flag));
  }
  CUVEE_ASSIGN(defaults.response_size.server_bytes,
               read_size(reader, "pinot.broker.max.server.response.size.bytes"));
  CUVEE_ASSIGN(defaults.response_size.query_bytes,
               read_size(reader, "pinot.broker.max.query.response.size.bytes"));
  CUVEE_TRY(check_rewriters(reader, "pinot.broker.query.rewriter.class.names",
                            "org.apache.pinot.sql.parsers.rewriter.",
                            {"AliasApplier", "OrdinalsUpdater"}));
  return check_rewriters(reader, "pinot.broker.result.rewriter.class.names",
                         "org.apache.pinot.core.query.utils.rewriter.", {});
}

}  // namespace cuvee
