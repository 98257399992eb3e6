#include "sim/check/invariants/query_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "broker/base/text.h"
#include "sim/check/invariants/recovery.h"

namespace cuvee::sim::check {
namespace {

constexpr Duration deadline_allowance = 100ms;
constexpr Window all_time{always, never};

/// The longest timeout that the query's table has ever had.
Duration longest_table_timeout(const History& history, const BrokerFacts& broker,
                               const Intent& intent) {
  std::optional<Duration> longest;
  const auto consider = [&](std::optional<std::int64_t> milliseconds) {
    const std::int64_t capped = std::min(milliseconds.value_or(0), to_milliseconds(24h * 365));
    longest = std::max(longest, std::optional(milliseconds ? 1ms * capped : broker.query_timeout));
  };
  if (!intent.called_clusters.empty()) {
    consider(std::nullopt);  // A remote table's own timeout does not apply.
  }
  for (const Reading& reading : find_readings(history, broker, intent, all_time)) {
    if (reading.logical != nullptr) {
      consider(reading.logical->query.timeout_ms);
      continue;
    }
    for (const Source& source : reading.sources) {
      for (const auto& moment : source.history->moments().during(always, never)) {
        if (moment.value.exists) {
          consider(moment.value.timeout_ms);
        }
      }
    }
  }
  for (const std::string& table : intent.tables) {
    longest = std::max(
        longest, std::optional(longest_table_timeout(history, broker, intent.on_table(table))));
  }
  return longest.value_or(broker.query_timeout);
}

/// Whether the `query` config of the table, or a key of the broker, can give that flag for good.
bool follows_from_settings(const QueryError& flag, const BrokerFacts& broker,
                           const Reading& reading) {
  const auto any_config = [&](const auto& holds) {
    return reading.logical != nullptr
               ? holds(reading.logical->query)
               : std::ranges::any_of(reading.sources, [&](const Source& source) {
                   return source.history->config() != nullptr &&
                          holds(source.history->config()->query);
                 });
  };
  if (flag.code == ErrorCode::query_cancellation) {
    return broker.limits_response_size ||
           any_config([](const QueryConfig& config) { return config.response_size.is_set(); });
  }
  return (flag.code == ErrorCode::query_validation || flag.code == ErrorCode::query_execution) &&
         any_config([](const QueryConfig& config) { return !config.expression_overrides.empty(); });
}

}  // namespace

std::optional<std::string> check_isolation(const History& history, const BrokerFacts& broker,
                                           const Intent& intent,
                                           const std::deque<Exchange>& exchanges) {
  NameMap<std::vector<Reading>> readings;  // By the name that the query gives the table.
  for (const Exchange& exchange : exchanges) {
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
    const auto [meanings, is_new] = readings.try_emplace(table);
    if (is_new) {
      meanings->second = find_readings(history, broker, intent.on_table(table), all_time);
    }
    if (std::ranges::none_of(meanings->second, [&](const Reading& reading) {
          return reading.includes(exchange.cluster, exchange.table);
        })) {
      return fmt::format("it reads {}/{}, which {} does not ask for", exchange.cluster,
                         exchange.table, intent.on_table(table).full_table());
    }
  }
  return std::nullopt;
}

std::optional<std::string> check_deadline(const History& history, const BrokerFacts& broker,
                                          const Intent& intent, Duration took) {
  if (took <= deadline_allowance) {
    return std::nullopt;
  }
  const Duration timeout =
      intent.timeout ? *intent.timeout : longest_table_timeout(history, broker, intent);
  if (took <= timeout + deadline_allowance) {
    return std::nullopt;
  }
  return fmt::format("the broker spent {} on it, and its timeout is {}", to_string(took),
                     to_string(timeout));
}

std::optional<std::string> check_flag(const AnswerCase& answer) {
  if (answer.is_flagged && answer.response.errors.empty() && !answer.facts.has_pinots_habits) {
    return "partialResult is true, but there is no exception for clients to see";
  }
  if (answer.is_flagged == answer.response.is_partial()) {
    return std::nullopt;
  }
  return answer.is_flagged ? "partialResult is true, but the response does not say why"
                           : "partialResult is false beside an exception or a limit reached";
}

std::optional<std::string> check_contact(const AnswerCase& answer, const NameMap<Instant>& heard) {
  const auto is_federated = [&](const std::string& table) {
    const std::vector<Reading> found =
        find_readings(answer.history, answer.facts, answer.intent.on_table(table), answer.window);
    return !found.empty() && std::ranges::all_of(found, &Reading::is_federated);
  };
  const Intent& intent = answer.intent;
  std::vector<std::string> clusters;
  if (intent.called_clusters.empty()) {
    clusters = {answer.facts.cluster};
  } else if (intent.tables.empty() && intent.sharding_keys.empty()) {
    clusters = {intent.called_clusters.begin(), intent.called_clusters.end()};
  } else {
    std::ranges::transform(answer.exchanges, std::back_inserter(clusters), &Exchange::cluster);
  }
  if (intent.asks_remotes &&
      (is_federated(intent.table) || std::ranges::any_of(intent.tables, is_federated))) {
    clusters.insert(clusters.end(), answer.facts.remotes.begin(), answer.facts.remotes.end());
  }
  for (const std::string& cluster : clusters) {
    const auto last = heard.find(cluster);
    if (last == heard.end() || last->second < answer.window.from) {
      return fmt::format(
          "it has no 510, but the broker has not heard from the ZooKeeper of {} since {}", cluster,
          last == heard.end() ? "it started" : to_string(last->second.time_since_epoch()));
    }
  }
  return std::nullopt;
}

bool overrides_counts(const History& history, const BrokerFacts& broker, const Intent& intent) {
  const auto replaces_count = [](const Source& source) {
    const TableConfig* config = source.history->config();
    return config != nullptr &&
           std::ranges::any_of(config->query.expression_overrides, [](const auto& entry) {
             return to_lower(entry.first).find("count") != std::string::npos &&
                    entry.first.find('*') != std::string::npos;
           });
  };
  return std::ranges::any_of(
      find_readings(history, broker, intent, all_time), [&](const Reading& reading) {
        return reading.logical == nullptr && std::ranges::any_of(reading.sources, replaces_count);
      });
}

std::optional<std::string> check_recovered(const AnswerCase& answer) {
  const std::vector<Reading> readings =
      find_readings(answer.history, answer.facts, answer.intent, answer.window);
  for (const QueryError& flag : answer.response.errors) {
    if (std::ranges::none_of(readings, [&](const Reading& reading) {
          return is_lasting_flag(flag, answer.history, answer.facts, reading) ||
                 follows_from_settings(flag, answer.facts, reading);
        })) {
      return fmt::format("every fault has ended, but it still has error {}", to_number(flag.code));
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim::check
