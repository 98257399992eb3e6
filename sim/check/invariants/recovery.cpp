#include "sim/check/invariants/recovery.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "broker/base/text.h"
#include "broker/helix/instance.h"
#include "sim/check/invariants/access.h"
#include "sim/check/record/tokens.h"

namespace cuvee::sim::check {
namespace {

ClientQuery count_rows_of(const std::string& table, bool is_logical) {
  const std::string sql = "SELECT COUNT(*) FROM " + quote_name(without_database(table));
  ClientQuery question{.sql = sql, .model = sql};
  if (database_of(table) != default_database) {
    question.database = database_of(table);
  }
  if (is_logical) {
    question.options["enableMultiClusterRouting"] = "true";
  }
  return question;
}

bool is_tampered(const History& history, const std::string& cluster, std::string_view table) {
  const auto found = history.find(cluster);
  return found != history.end() && (found->second.tampered.contains(std::string_view()) ||
                                    found->second.tampered.contains(raw_table_name(table)));
}

bool lacks_a_member(const Resolution& resolution) {
  return std::ranges::any_of(resolution.sources, [&](const SourceTable& member) {
    return resolution.logical != nullptr &&
           std::ranges::none_of(resolution.sources, [&](const SourceTable& source) {
             return source.table == member.table && source.history->moments().latest().exists;
           });
  });
}

/// Whether a hybrid table has offline rows that no time boundary lets in.
bool lacks_a_boundary(const Resolution& resolution) {
  bool has_boundary = false;
  bool has_untimed_table = false;
  bool has_untimed_rows = false;
  bool has_rows_left_to_others = false;
  for (const SourceTable& source : resolution.sources) {
    const TableMoment& moment = source.history->moments().latest();
    if (!moment.exists || !moment.enabled || table_type_of(source.table) == TableType::realtime) {
      continue;
    }
    const auto any_segment = [&](const auto& holds) {
      return std::ranges::any_of(moment.segments,
                                 [&](const auto& entry) { return holds(entry.second); });
    };
    const bool is_timed = moment.boundary_ms || any_segment([](const SegmentStatus& segment) {
                            return segment.end_time_ms.has_value();
                          });
    has_boundary |= is_timed && source.sets_boundary;
    const bool has_rows = any_segment(std::mem_fn(&SegmentStatus::counts));
    has_untimed_table |= !is_timed;
    has_untimed_rows |= !is_timed && has_rows;
    has_rows_left_to_others |= has_rows && !source.sets_boundary;
  }
  return resolution.is_hybrid &&
         (!has_boundary || has_untimed_rows || (has_untimed_table && has_rows_left_to_others));
}

/// One boundary cannot cut members whose time columns differ in name or format.
bool has_unlike_time_columns(const History& history, const Resolution& resolution) {
  std::set<std::pair<std::string, std::string>> kinds;
  for (const SourceTable& source : resolution.sources) {
    const TableConfig* config = source.history->config();
    if (config == nullptr) {
      continue;
    }
    const auto& schemas = history.at(source.cluster).schemas;
    const auto found = schemas.find(raw_table_name(source.table));
    const bool has_schema = found != schemas.end() && found->second.latest();
    const Field* field = has_schema ? found->second.latest()->find(config->time_column) : nullptr;
    kinds.emplace(config->time_column, field != nullptr ? field->format : "");
  }
  return resolution.is_hybrid && kinds.size() > 1;
}

bool is_of_another_tenant(const History& history, const Resolution& resolution,
                          const BrokerFacts& broker) {
  const auto& stored = history.at(broker.cluster).instances;
  const auto& tags =
      stored.contains(broker.joins_as) ? stored.at(broker.joins_as).latest().tags : broker.tags;
  const auto is_foreign = [&](const std::string& tenant) {
    return std::ranges::count(tags, broker_tag(tenant)) == 0;
  };
  if (resolution.logical != nullptr) {
    return is_foreign(resolution.logical->broker_tenant);
  }
  return std::ranges::any_of(resolution.sources, [&](const SourceTable& source) {
    const TableConfig* config = source.history->config();
    return config != nullptr && is_foreign(config->broker_tenant);
  });
}

/// Whether the `query` config of the table, or a key of the broker, can give that flag for good.
bool follows_from_settings(const QueryError& flag, const BrokerFacts& broker,
                           const Resolution& resolution) {
  const auto any_config = [&](const auto& holds) {
    return resolution.logical != nullptr
               ? holds(resolution.logical->query)
               : std::ranges::any_of(resolution.sources, [&](const SourceTable& source) {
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

/// Whether a run without faults would give this flag too, the tables being as they now are.
bool is_lasting_flag(const QueryError& flag, const History& history, const BrokerFacts& broker,
                     const Resolution& resolution) {
  const auto any_source = [&](const auto& holds) {
    return std::ranges::any_of(resolution.sources, holds);
  };
  if ((resolution.logical != nullptr &&
       is_tampered(history, broker.cluster, resolution.logical->name)) ||
      any_source([&](const SourceTable& source) {
        return is_tampered(history, source.cluster, source.table);
      })) {
    return true;
  }
  if (flag.code == ErrorCode::query_validation || flag.code == ErrorCode::unknown_column) {
    if (has_unlike_time_columns(history, resolution)) {
      return true;
    }
  }
  switch (flag.code) {
    case ErrorCode::table_does_not_exist:
      return lacks_a_member(resolution);
    case ErrorCode::table_is_disabled:
      return any_source(
          [](const SourceTable& source) { return !source.history->moments().latest().enabled; });
    case ErrorCode::segment_unavailable:
      return lacks_a_boundary(resolution) || any_source([&](const SourceTable& source) {
               const auto found = history.find(source.cluster);
               return found != history.end() && !found->second.servers->disabled.empty();
             });
    case ErrorCode::broker_resource_missing:
      return is_of_another_tenant(history, resolution, broker);
    case ErrorCode::remote_cluster_unavailable:
      return std::ranges::any_of(broker.remotes, [&](const std::string& remote) {
        return !history.contains(remote) && flag.message.find(remote) != std::string::npos;
      });
    case ErrorCode::query_validation:
      return resolution.logical != nullptr && any_source([&](const SourceTable& source) {
               return database_of(source.table) != database_of(resolution.logical->name);
             });
    default:
      return lacks_a_boundary(resolution);
  }
}

}  // namespace

std::vector<RecoveryQuery> list_recovery_queries(const History& history, const Topology& topology,
                                                 SettingsHistory& settings) {
  std::vector<RecoveryQuery> questions;
  for (const auto& [broker, facts] : topology.brokers) {
    const ClusterHistory& cluster = history.at(facts.cluster);
    const auto ask = [&, own = settings.of(broker)](const std::string& table, bool is_logical) {
      questions.push_back({broker, count_rows_of(table, is_logical)});
      questions.back().question.authorization = own ? authorization_for(*own, table) : "";
    };
    std::set<std::string> physical;
    for (const auto& [name, table] : cluster.tables) {
      if (table.moments().latest().exists && physical.emplace(raw_table_name(name)).second) {
        ask(std::string(raw_table_name(name)), false);
      }
    }
    for (const auto& [name, versions] : cluster.logical_tables) {
      if (versions.latest()) {
        ask(name, true);
      }
    }
  }
  return questions;
}

bool overrides_counts(const History& history, const BrokerFacts& broker, const Intent& intent) {
  const auto replaces_count = [](const SourceTable& source) {
    const TableConfig* config = source.history->config();
    return config != nullptr &&
           std::ranges::any_of(config->query.expression_overrides, [](const auto& entry) {
             return to_lower(entry.first).find("count") != std::string::npos &&
                    entry.first.find('*') != std::string::npos;
           });
  };
  return std::ranges::any_of(resolve_table(history, broker, intent, all_time),
                             [&](const Resolution& resolution) {
                               return resolution.logical == nullptr &&
                                      std::ranges::any_of(resolution.sources, replaces_count);
                             });
}

std::optional<std::string> check_recovered(const AnswerCase& answer) {
  const std::vector<Resolution> resolutions =
      resolve_table(answer.history, answer.facts, answer.intent, answer.window);
  for (const QueryError& flag : answer.response.errors) {
    if (std::ranges::none_of(resolutions, [&](const Resolution& resolution) {
          return is_lasting_flag(flag, answer.history, answer.facts, resolution) ||
                 follows_from_settings(flag, answer.facts, resolution);
        })) {
      return fmt::format("every fault has ended, but it still has error {}", to_number(flag.code));
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim::check
