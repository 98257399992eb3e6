#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "sim/check/invariants/available.h"

// A server that has been avoided must be taken back. No answer shows that it is still left out, but
// a query that is repeated does, since its replicas take turns.

namespace cuvee::sim::check {
namespace {

/// A broker sends a server at most one probe in this time.
constexpr Duration probe_interval = 1s;
/// A reply that takes less does not make its server suspect.
constexpr Duration prompt_reply_time = 250ms;

bool is_answered_promptly(const Exchange& exchange) {
  return exchange.is_whole() && exchange.answered - exchange.sent < prompt_reply_time;
}

/// This query and those just before it at its broker, newest first, as far as they are the same
/// query, have servers that answer at once, and leave time for a probe between them.
std::vector<const Arrival*> find_repeats(const Circumstances& run) {
  const ClientQuery& question = run.query.question;
  std::vector<const Arrival*> repeats;
  for (const Arrival& arrival : run.broker.arrivals | std::views::reverse) {
    const ClientQuery* asked = arrival.query != nullptr ? &arrival.query->question : nullptr;
    const bool is_in_turn = repeats.empty()
                                ? arrival.query == &run.query
                                : arrival.ended < repeats.back()->began - probe_interval;
    if (!is_in_turn || asked == nullptr || asked->sql != question.sql ||
        asked->options != question.options || asked->database != question.database ||
        arrival.exchanges->empty() ||
        !std::ranges::all_of(*arrival.exchanges, is_answered_promptly)) {
      break;
    }
    repeats.push_back(&arrival);
  }
  return repeats;
}

std::size_t count_tables_asked(const QueryRecord& query, std::string_view cluster) {
  std::set<std::string_view> tables;
  for (const Exchange& exchange : *query.exchanges) {
    if (exchange.cluster == cluster) {
      tables.insert(exchange.table);
    }
  }
  return tables.size();
}

bool may_fix_replicas(const Circumstances& run) {
  return !run.query.settings || run.query.settings->flag("pinot.broker.use.fixed.replica") ||
         run.query.intent.is_true("useFixedReplica") ||
         std::ranges::any_of(run.sources(), [](const SourceTable& source) {
           const TableConfig* config = source.history->config();
           return config != nullptr && config->uses_fixed_replica == true;
         });
}

/// The servers that must take turns on the segment. Empty if there is any doubt.
std::set<std::string> find_equal_replicas(const Circumstances& run, const Exchange& exchange,
                                          const std::string& segment) {
  const TableHistory& table = run.history.at(exchange.cluster).tables.at(exchange.table);
  if (table.config() == nullptr || table.config()->keeps_partitions_whole ||
      run.is_tampered(exchange.cluster, exchange.table)) {
    return {};
  }
  std::set<std::string> servers;
  for (const auto& [id, replica] : table.replicas().of(segment)) {
    const std::string server = run.topology.server_node(exchange.cluster, id);
    if (run.may_route(exchange.cluster, id, replica)) {
      if (run.may_be_older(server) || !run.must_route(exchange.cluster, id, replica)) {
        return {};
      }
      servers.insert(server);
    }
  }
  return servers;
}

}  // namespace

std::optional<std::string> check_turns(const Circumstances& run, const CurrentRecords& records) {
  const std::vector<const Arrival*> repeats = find_repeats(run);
  if (repeats.size() < 3 || run.query.intent.counts_replicas || may_fix_replicas(run)) {
    return std::nullopt;
  }
  for (const Exchange& exchange : *run.query.exchanges) {
    for (const std::string& segment : exchange.segments) {
      std::set<std::string> idle = find_equal_replicas(run, exchange, segment);
      const std::size_t turns = idle.size();
      // A server may be avoided for each table, and each earlier query has set off one probe.
      const std::size_t needed = turns + count_tables_asked(run.query, exchange.cluster);
      if (turns < 2 || repeats.size() < needed) {
        continue;
      }
      const Instant since = repeats[needed - 1]->began;
      if (!records.is_known(run.query.broker, exchange.cluster, since) ||
          run.troubles.find({since - recovery_time, run.query.ended},
                            [](const Trouble&) { return true; }) != nullptr) {
        continue;
      }
      for (const Arrival* repeat : std::span(repeats).first(turns)) {
        for (const Exchange& asked : *repeat->exchanges) {
          if (asked.table == exchange.table &&
              std::ranges::binary_search(asked.segments, segment)) {
            idle.erase(asked.server);
          }
        }
      }
      if (!idle.empty()) {
        return fmt::format("{} is healthy, but none of the last {} queries has asked it for {}",
                           *idle.begin(), turns, segment);
      }
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim::check
