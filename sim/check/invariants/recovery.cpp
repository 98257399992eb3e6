#include "sim/check/invariants/recovery.h"

#include <algorithm>
#include <set>

#include "broker/helix/instance.h"
#include "sim/check/record/tokens.h"

namespace cuvee::sim::check {
namespace {

Question count_rows_of(const std::string& table, bool is_logical) {
  const std::string sql = "SELECT COUNT(*) FROM " + quote_name(without_database(table));
  Question question{.sql = sql, .model = sql};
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

bool lacks_a_member(const Reading& reading) {
  return std::ranges::any_of(reading.sources, [&](const Source& member) {
    return reading.logical != nullptr &&
           std::ranges::none_of(reading.sources, [&](const Source& source) {
             return source.table == member.table && source.history->moments().latest().exists;
           });
  });
}

/// Offline rows that no time boundary lets in.
bool lacks_a_boundary(const Reading& reading) {
  bool has_boundary = false;
  bool has_untimed_table = false;
  for (const Source& source : reading.sources) {
    const TableMoment& moment = source.history->moments().latest();
    if (!moment.exists || !moment.enabled || table_type_of(source.table) == TableType::realtime) {
      continue;
    }
    const auto any_segment = [&](const auto& holds) {
      return std::ranges::any_of(moment.segments,
                                 [&](const auto& entry) { return holds(entry.second); });
    };
    const bool is_timed = moment.boundary_ms || any_segment([](const SegmentStanding& segment) {
                            return segment.end_time_ms.has_value();
                          });
    has_boundary |= is_timed && source.sets_boundary;
    has_untimed_table |= !is_timed && any_segment(std::mem_fn(&SegmentStanding::counts));
  }
  return reading.is_hybrid && (!has_boundary || has_untimed_table);
}

/// One boundary cannot cut members whose time columns differ in name or format.
bool has_unlike_time_columns(const History& history, const Reading& reading) {
  std::set<std::pair<std::string, std::string>> kinds;
  for (const Source& source : reading.sources) {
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
  return reading.is_hybrid && kinds.size() > 1;
}

bool is_of_another_tenant(const History& history, const Reading& reading,
                          const BrokerFacts& broker) {
  const auto& stored = history.at(broker.cluster).tags;
  const auto& tags = stored.contains(broker.joins_as) ? stored.at(broker.joins_as) : broker.tags;
  const auto is_foreign = [&](const std::string& tenant) {
    return std::ranges::count(tags, broker_tag(tenant)) == 0;
  };
  if (reading.logical != nullptr) {
    return is_foreign(reading.logical->broker_tenant);
  }
  return std::ranges::any_of(reading.sources, [&](const Source& source) {
    const TableConfig* config = source.history->config();
    return config != nullptr && is_foreign(config->broker_tenant);
  });
}

}  // namespace

std::vector<RecoveryQuestion> list_recovery_questions(const History& history,
                                                      const Topology& topology) {
  std::vector<RecoveryQuestion> questions;
  for (const auto& [broker, facts] : topology.brokers) {
    const ClusterHistory& cluster = history.at(facts.cluster);
    std::set<std::string> physical;
    for (const auto& [name, table] : cluster.tables) {
      if (table.moments().latest().exists && physical.emplace(raw_table_name(name)).second) {
        questions.push_back({broker, count_rows_of(std::string(raw_table_name(name)), false)});
      }
    }
    for (const auto& [name, versions] : cluster.logical_tables) {
      if (versions.latest()) {
        questions.push_back({broker, count_rows_of(name, true)});
      }
    }
  }
  return questions;
}

bool is_lasting_flag(const QueryError& flag, const History& history, const BrokerFacts& broker,
                     const Reading& reading) {
  const auto any_source = [&](const auto& holds) {
    return std::ranges::any_of(reading.sources, holds);
  };
  if ((reading.logical != nullptr && is_tampered(history, broker.cluster, reading.logical->name)) ||
      any_source([&](const Source& source) {
        return is_tampered(history, source.cluster, source.table);
      })) {
    return true;
  }
  if (flag.code == ErrorCode::query_validation || flag.code == ErrorCode::unknown_column) {
    if (has_unlike_time_columns(history, reading)) {
      return true;
    }
  }
  switch (flag.code) {
    case ErrorCode::table_does_not_exist:
      return lacks_a_member(reading);
    case ErrorCode::table_is_disabled:
      return any_source(
          [](const Source& source) { return !source.history->moments().latest().enabled; });
    case ErrorCode::segment_unavailable:
      return lacks_a_boundary(reading) || any_source([&](const Source& source) {
               const auto found = history.find(source.cluster);
               return found != history.end() && !found->second.servers->disabled.empty();
             });
    case ErrorCode::broker_resource_missing:
      return is_of_another_tenant(history, reading, broker);
    case ErrorCode::remote_cluster_unavailable:
      return std::ranges::any_of(broker.remotes, [&](const std::string& remote) {
        return !history.contains(remote) && flag.message.find(remote) != std::string::npos;
      });
    case ErrorCode::query_validation:
      return reading.logical != nullptr && any_source([&](const Source& source) {
               return database_of(source.table) != database_of(reading.logical->name);
             });
    default:
      return lacks_a_boundary(reading);
  }
}

}  // namespace cuvee::sim::check
