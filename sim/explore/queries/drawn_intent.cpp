#include "sim/explore/queries/drawn_intent.h"

#include <fmt/format.h>

#include "sim/explore/queries/terms.h"

namespace cuvee::sim {

std::optional<std::string> find_misreading(const QueryStep& step, const DrawnIntent& meant,
                                           const BrokerFacts& broker) {
  const check::Intent read = check::read_intent({step.sql, step.database, step.options}, broker);
  const bool has_stages = meant.shape == check::Intent::Shape::stages;
  std::set<std::string> tables;
  for (const std::string& table : has_stages ? read.tables : std::vector{read.table}) {
    tables.insert(spell_name(table));
  }
  const auto option = [&](const std::string& name) {
    const auto found = meant.options.find(name);
    return found == meant.options.end() ? "" : found->second;
  };
  const std::string timeout = read.timeout ? std::to_string(to_milliseconds(*read.timeout)) : "";
  const bool spares_shards = meant.has_sharding_key && option("optimize_skip_unused_shards") == "1";
  for (const auto& [part, agrees] : std::initializer_list<std::pair<const char*, bool>>{
           {"shape", read.shape == meant.shape},
           {"database", read.database == meant.database},
           {"tables", tables == meant.tables},
           {"filter", has_stages || read.may_need_no_server == meant.may_need_no_server},
           {"sharding key", read.sharding_keys.empty() != spares_shards},
           {"routing", read.asks_remotes == (option("enableMultiClusterRouting") == "true")},
           {"null handling", read.null_handling == (option("enableNullHandling") == "true")},
           {"timeout", timeout == option("timeoutMs")}}) {
    if (!agrees) {
      return fmt::format("the checker misreads the {} of a query: {}", part, step.sql);
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim
