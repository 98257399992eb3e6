#include "sim/check/invariants/isolation.h"

#include <fmt/format.h>

#include <algorithm>

#include "broker/base/text.h"
#include "sim/check/model/resolution.h"

namespace cuvee::sim::check {

std::optional<std::string> check_isolation(const History& history, const BrokerFacts& broker,
                                           const QueryRecord& query) {
  const Intent& intent = query.intent;
  NameMap<std::vector<Resolution>> resolutions;  // By the name that the query gives the table.
  for (const Exchange& exchange : *query.exchanges) {
    const std::string_view database = database_of(exchange.table);
    if (!equals_ignoring_case(database, intent.database)) {
      return fmt::format("it is a query in database {}, but reads {} of database {}",
                         intent.database, exchange.table, database);
    }
    if (exchange.cluster != broker.cluster && !intent.asks_remotes &&
        !intent.called_clusters.contains(exchange.cluster)) {
      return fmt::format("it reaches {} without enableMultiClusterRouting", exchange.server);
    }
    if (intent.shape == Intent::Shape::other) {
      continue;
    }
    const bool has_leaves = intent.shape == Intent::Shape::stages;
    const std::string table = has_leaves ? exchange.leaf_table() : intent.table;
    if (has_leaves && std::ranges::none_of(intent.tables, [&](const std::string& named) {
          return equals_ignoring_case(named, table);
        })) {
      return fmt::format("it reads {}, which it does not name", table);
    }
    const auto [meanings, is_new] = resolutions.try_emplace(table);
    if (is_new) {
      meanings->second = resolve_table(history, broker, intent.on_table(table), all_time);
    }
    if (std::ranges::none_of(meanings->second, [&](const Resolution& resolution) {
          return resolution.includes(exchange.cluster, exchange.table);
        })) {
      return fmt::format("it reads {}/{}, which {} does not ask for", exchange.cluster,
                         exchange.table, intent.on_table(table).full_table());
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim::check
