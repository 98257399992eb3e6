#include "sim/check/causes/table_causes.h"

#include <fmt/core.h>

#include <algorithm>

#include "broker/helix/instance.h"
#include "sim/check/record/shard_call.h"

namespace cuvee::sim::check {
namespace {

/// A broker waits this long for its remotes when it starts.
constexpr Duration wait_for_remotes = 5s;
constexpr Duration loading_time_max = 5min;
constexpr Duration upsert_age_min = 7s;
constexpr Duration upsert_transit_time = 2s;

Cause table_cause(Cause::Kind kind, const SourceTable& source) {
  return {.kind = kind, .cluster = source.cluster, .table = source.table};
}

/// Whether the broker may not have known the cluster to be current for that long. While all is
/// well it asks six times in a session timeout, and at least every five seconds.
bool may_be_behind(const Circumstances& run, const std::string& cluster, Duration age) {
  const Duration heartbeat = std::min<Duration>(run.facts.session_timeout / 6, 5s);
  return run.contact(cluster).current_at <=
         run.query.began - age + heartbeat + run.topology.latency * 4;
}

Explanation silent_zookeeper(const Circumstances& run, const std::string& cluster,
                             const std::string& table = {}) {
  return caused_by({.kind = Cause::Kind::silent_zookeeper,
                    .fault = fault_of(run.contact(cluster).trouble),
                    .cluster = cluster,
                    .table = table});
}

bool depends_on(const Circumstances& run, const std::string& cluster) {
  return std::ranges::any_of(run.names(), [&](const NamedSource& name) {
    if (const std::optional<ShardCall> call = ShardCall::from_name(name.intent.table)) {
      return std::ranges::count(run.facts.shard_lists.at(call->list).clusters, cluster) > 0;
    }
    return cluster == run.facts.cluster ||
           (std::ranges::count(run.facts.remotes, cluster) > 0 &&
            std::ranges::any_of(name.resolutions, &Resolution::is_federated));
  });
}

bool surely_exists(const Circumstances& run, const std::string& cluster, std::string_view table) {
  const auto found = run.history.find(cluster);
  if (found == run.history.end()) {
    return false;
  }
  const auto history = found->second.tables.find(table);
  return history != found->second.tables.end() &&
         history->second.moments().throughout(run.view(cluster), &TableMoment::exists);
}

/// Whether the name must have stood for a physical table of that cluster.
bool is_surely_physical(const Circumstances& run, const std::string& cluster,
                        const Intent& intent) {
  const std::string name = intent.full_table();
  return table_type_of(name)
             ? surely_exists(run, cluster, name)
             : surely_exists(run, cluster, with_table_type(name, TableType::offline)) ||
                   surely_exists(run, cluster, with_table_type(name, TableType::realtime));
}

bool has_a_copy(const Circumstances& run, const Resolution& resolution, std::string_view member) {
  return std::ranges::any_of(resolution.sources, [&](const SourceTable& source) {
    return (member.empty() || source.table == member) &&
           surely_exists(run, source.cluster, source.table);
  });
}

/// A member that other clusters may have is missed only by a query that asks them.
bool may_lack_member(const Circumstances& run, const Resolution& resolution,
                     const std::string& member) {
  if (resolution.logical == nullptr || !resolution.logical->members.contains(member)) {
    return false;
  }
  return (run.query.intent.asks_remotes || !resolution.logical->members.at(member).multi_cluster) &&
         !has_a_copy(run, resolution, member);
}

std::optional<Cause> find_missing_table(const Circumstances& run, const NamedSource& name,
                                        const QueryError& error) {
  Cause cause{.kind = Cause::Kind::missing_table,
              .cluster = named_cluster(error.message).value_or(""),
              .table = name.intent.full_table()};
  bool is_missing = false;
  if (says(error, ", a member of")) {
    cause.table = text_between(error.message, "Table ", ",").value_or("");
    is_missing = std::ranges::any_of(name.resolutions, [&](const Resolution& resolution) {
      return may_lack_member(run, resolution, cause.table);
    });
  } else if (const std::optional<ShardCall> call = ShardCall::from_name(name.intent.table)) {
    is_missing =
        std::ranges::count(run.facts.shard_lists.at(call->list).clusters, cause.cluster) > 0 &&
        !is_surely_physical(run, cause.cluster, name.intent);
  } else {
    cause.cluster = run.facts.cluster;
    is_missing = (!is_surely_logical(run, name.intent) &&
                  !is_surely_physical(run, cause.cluster, name.intent)) ||
                 std::ranges::any_of(name.resolutions, [&](const Resolution& resolution) {
                   return resolution.logical != nullptr && !has_a_copy(run, resolution, {});
                 });
  }
  return is_missing ? std::optional(cause) : std::nullopt;
}

/// Whether the broker must have served that table of that tenant: by its tags, or because the
/// cluster lists it for a table of a tenant that its config names.
bool surely_serves(const Circumstances& run, const std::string& table, const std::string& tenant) {
  const BrokerFacts& facts = run.facts;
  const std::string tag = broker_tag(tenant.empty() ? default_tenant : tenant);
  const bool is_configured = std::ranges::count(facts.tags, tag) > 0;
  if (facts.joins_as.empty()) {
    return is_configured;
  }
  const TimeWindow window = run.view(facts.cluster);
  const auto has_tag = [&](const InstanceStatus& status) {
    return status.tags.empty() ? is_configured : std::ranges::count(status.tags, tag) > 0;
  };
  const ReplicaHistory::Lives& listed = run.history.at(facts.cluster).brokers.of(table);
  return run.instance(facts.cluster, facts.joins_as).throughout(window, has_tag) ||
         (is_configured && listed.contains(facts.joins_as) &&
          listed.at(facts.joins_as).wanted.throughout(window, is_serving));
}

Explanation explain_other_tenant(const Circumstances& run, const std::string& tenant) {
  const std::string& cluster = run.facts.cluster;
  const auto caused = [&](const std::string& table) {
    return caused_by(
        {.kind = Cause::Kind::other_tenant, .cluster = cluster, .table = table, .setting = tenant});
  };
  const auto is_its_tenant = [&](const TableMoment& moment) {
    return moment.broker_tenant == tenant;
  };
  for (const NamedSource& name : run.names()) {
    for (const Resolution& resolution : name.resolutions) {
      if (const LogicalTableConfig* logical = resolution.logical) {
        if (logical->broker_tenant == tenant && !surely_serves(run, logical->name, tenant)) {
          return caused(logical->name);
        }
        continue;
      }
      for (const SourceTable& source : resolution.sources) {
        if (source.cluster == cluster &&
            source.history->moments().ever(run.view(cluster), is_its_tenant) &&
            !surely_serves(run, source.table, tenant)) {
          return caused(source.table);
        }
      }
    }
  }
  return Objection{"the broker serves every table that the query names"};
}

/// Whether the broker has watched the segment being added, and nothing has yet gone wrong with it.
/// Such a segment is left out without a flag until a replica has loaded it.
bool is_only_loading(const Circumstances& run, const SourceTable& source,
                     const std::string& segment) {
  const ReplicaHistory::Lives& replicas = source.history->replicas().of(segment);
  const Instant began = run.query.began;
  Instant added = never;
  for (const auto& [id, replica] : replicas) {
    // Each record has its first value, and then at most the one that brings the replica up.
    const auto wanted = replica.wanted.during(always, began);
    const auto actual = replica.actual.during(always, began);
    if (wanted.size() != 2 || !is_serving(wanted.back().value) || actual.size() > 2 ||
        actual.back().value == ReplicaState::error) {
      return false;
    }
    added = std::min(added, wanted.back().since);
  }
  if (added == never || began - added >= loading_time_max) {
    return false;
  }
  const TimeWindow watched{run.contact_at(source.cluster, added).view.from, began};
  const auto can_load = [&](const auto& replica) {
    return run.instance(source.cluster, replica.first).throughout(watched, [](const auto& status) {
      return status.is_live && status.is_routable;
    });
  };
  const auto is_in_service = [](const TableMoment& moment) {
    return moment.exists && moment.enabled;
  };
  return watched.from - wait_for_remotes > run.query.broker_started &&
         run.troubles.find(watched, [](const Trouble&) { return true; }) == nullptr &&
         source.history->moments().throughout(watched, is_in_service) &&
         std::ranges::any_of(replicas, can_load) &&
         std::ranges::none_of(source.history->replacements(),
                              [&](const auto& pair) { return pair.first == segment; });
}

/// Whether one server has every segment of the table, and so every partition whole.
bool has_a_whole_copy(const Circumstances& run, const SourceTable& source) {
  NameMap<std::size_t> held;
  std::size_t segments = 0;
  for (const auto& [segment, replicas] : source.history->replicas().partitions()) {
    bool is_routable = false;
    for (const auto& [id, replica] : replicas) {
      is_routable = is_routable || run.may_route(source.cluster, id, replica);
      held[id] += run.must_route(source.cluster, id, replica) ? 1 : 0;
    }
    segments += is_routable ? 1 : 0;
  }
  return std::ranges::any_of(held, [&](const auto& entry) { return entry.second == segments; });
}

bool may_be_offline(const Circumstances& run, const SourceTable& source,
                    const std::string& segment) {
  const TimeWindow window = run.view(source.cluster);
  const ReplicaHistory::Lives& replicas = source.history->replicas().of(segment);
  const auto is_due = [&](const TableMoment& moment) { return moment.segments.contains(segment); };
  // A segment that has no server at all is reported too.
  if (source.history->replicas().partitions().contains(segment) && replicas.empty()) {
    return true;
  }
  if (!source.history->moments().ever(window, is_due)) {
    return false;
  }
  const auto is_online = [&](const auto& entry) {
    return run.must_route(source.cluster, entry.first, entry.second);
  };
  if (run.query.intent.counts_replicas) {
    return std::ranges::any_of(replicas, [&](const auto& entry) {
      return entry.second.wanted.ever(window, is_serving) && !is_online(entry);
    });
  }
  const TableConfig* config = source.history->config();
  if (config != nullptr && config->keeps_partitions_whole) {
    return std::ranges::none_of(replicas, is_online) || !has_a_whole_copy(run, source);
  }
  return std::ranges::none_of(replicas, is_online) && !is_only_loading(run, source, segment);
}

/// The fault that last struck a server of the segment, which is likely to have taken it offline.
const Trouble* find_trouble_of_replicas(const Circumstances& run, const SourceTable& source,
                                        const std::string& segment) {
  const auto strikes_a_replica = [&](const Trouble& trouble) {
    return trouble.is({Symptom::down, Symptom::offline, Symptom::pause, Symptom::silence,
                       Symptom::refusal}) &&
           std::ranges::any_of(source.history->replicas().of(segment), [&](const auto& replica) {
             const std::string node = run.topology.server_node(source.cluster, replica.first);
             return trouble.is_in(node) || trouble.is_between(node, source.cluster + "/zk1");
           });
  };
  return run.troubles.find(run.view(source.cluster), strikes_a_replica);
}

Explanation explain_offline_segments(const Circumstances& run, const QueryError& error) {
  const std::vector<std::string> segments =
      split_names(text_between(error.message, ": [", "]").value_or(""));
  if (segments.empty()) {
    return Objection{"it names no segment"};
  }
  const std::string place = text_between(error.message, "], with", "\n").value_or("");
  std::string_view blameless = segments.front();
  for (const SourceTable& source : named_sources(run, place)) {
    const auto online = std::ranges::find_if_not(
        segments, [&](const std::string& segment) { return may_be_offline(run, source, segment); });
    if (online == segments.end()) {
      Cause cause = table_cause(Cause::Kind::offline_segments, source);
      cause.fault = fault_of(find_trouble_of_replicas(run, source, segments.front()));
      cause.segments = segments;
      return caused_by(std::move(cause));
    }
    blameless = online != segments.begin() ? *online : blameless;
  }
  return Objection{fmt::format("the segment {} was online, still loading, or not due", blameless)};
}

/// Whether the broker may have seen the offline table with nothing that gives a time boundary.
bool may_lack_boundary(const Circumstances& run, const SourceTable& source) {
  const auto is_routed = [&](const std::string& segment) {
    return std::ranges::any_of(source.history->replicas().of(segment), [&](const auto& entry) {
      return run.must_route(source.cluster, entry.first, entry.second);
    });
  };
  const auto lacks_one = [&](const TableMoment& moment) {
    return !moment.boundary_ms && std::ranges::none_of(moment.segments, [&](const auto& entry) {
      return entry.second.end_time_ms && is_routed(entry.first);
    });
  };
  const TableConfig* config = source.history->config();
  const Timeline<TableMoment>& moments = source.history->moments();
  return table_type_of(source.table) == TableType::offline && config != nullptr &&
         moments.ever(run.view(source.cluster), &TableMoment::exists) &&
         (config->time_column.empty() || moments.ever(run.view(source.cluster), lacks_one));
}

bool reads_both_types(const Circumstances& run) {
  const auto reads = [&](TableType type) {
    return std::ranges::any_of(run.sources(), [&](const SourceTable& source) {
      return table_type_of(source.table) == type &&
             source.history->moments().ever(run.view(source.cluster), &TableMoment::exists);
    });
  };
  return reads(TableType::offline) && reads(TableType::realtime);
}

}  // namespace

bool is_surely_logical(const Circumstances& run, const Intent& intent) {
  const auto& tables = run.history.at(run.facts.cluster).logical_tables;
  const auto found = tables.find(intent.full_table());
  return found != tables.end() &&
         found->second.throughout(run.view(run.facts.cluster),
                                  [](const auto& config) { return config.has_value(); });
}

Explanation explain_lost_cluster(const Circumstances& run, const QueryError& error) {
  const std::string cluster = named_cluster(error.message).value_or("");
  if (!depends_on(run, cluster)) {
    return Objection{fmt::format("the query does not depend on the cluster '{}'", cluster)};
  }
  const Duration timeout = run.facts.session_timeout;
  const bool is_far = run.topology.news_time() > std::min(wait_for_remotes, timeout);
  if (std::ranges::count(run.topology.clusters, cluster) == 0 || is_far ||
      may_be_behind(run, cluster, timeout)) {
    return silent_zookeeper(run, cluster);
  }
  return Objection{fmt::format(
      "the ZooKeeper of {} was in reach {} before, and a session lasts {}", cluster,
      to_string(run.query.began - run.contact(cluster).current_at), to_string(timeout))};
}

Explanation explain_missing_table(const Circumstances& run, const QueryError& error) {
  for (const NamedSource& name : run.names()) {
    if (std::optional<Cause> cause = find_missing_table(run, name, error)) {
      return caused_by(*std::move(cause));
    }
  }
  return Objection{"the table exists"};
}

Explanation explain_disabled_table(const Circumstances& run, const QueryError& error) {
  for (const SourceTable& source : named_sources(run, error.message)) {
    if (!source.history->moments().throughout(run.view(source.cluster), &TableMoment::enabled)) {
      return caused_by(table_cause(Cause::Kind::disabled_table, source));
    }
  }
  return Objection{"the table is enabled"};
}

Explanation explain_unroutable_table(const Circumstances& run, const QueryError& error) {
  if (const std::optional<std::string> tenant = text_between(error.message, "tenant '", "'")) {
    return explain_other_tenant(run, *tenant);
  }
  for (const SourceTable& source : named_sources(run, error.message)) {
    const auto cluster = run.history.find(source.cluster);
    const bool may_be_meant = source.history->config() != nullptr || says(error, source.table);
    if (cluster == run.history.end() || !may_be_meant) {
      continue;
    }
    const auto schema = cluster->second.schemas.find(raw_table_name(source.table));
    const bool has_schema =
        schema != cluster->second.schemas.end() &&
        schema->second.throughout(run.view(source.cluster),
                                  [](const auto& version) { return version.has_value(); });
    if (!has_schema || !surely_exists(run, source.cluster, source.table)) {
      return caused_by(table_cause(Cause::Kind::changing_table, source));
    }
    if (may_be_behind(run, source.cluster, run.facts.session_timeout)) {
      return silent_zookeeper(run, source.cluster, source.table);
    }
  }
  return Objection{"the table's records are whole"};
}

Explanation explain_lost_segments(const Circumstances& run, const QueryError& error) {
  if (says(error, "segments unavailable")) {
    return explain_offline_segments(run, error);
  }
  const std::vector<SourceTable> named = named_sources(run, error.message);
  if (named.empty()) {
    return Objection{"it names no table that the query reads"};
  }
  if (says(error, "Upsert table")) {
    const SourceTable& source = named.front();
    const TableConfig* config = source.history->config();
    if (config != nullptr && config->is_upsert &&
        may_be_behind(run, source.cluster,
                      std::max<Duration>(upsert_age_min, 1ms * config->new_segment_tracking_ms() -
                                                             upsert_transit_time))) {
      return silent_zookeeper(run, source.cluster, source.table);
    }
    return Objection{"the broker can have heard of every new segment in time"};
  }
  if (!reads_both_types(run)) {
    return Objection{"it names no segment, and the table is not hybrid"};
  }
  if (says(error, "just become half")) {
    return caused_by(table_cause(Cause::Kind::changing_table, named.front()));
  }
  for (const SourceTable& source : run.sources()) {
    if (may_lack_boundary(run, source)) {
      return caused_by(table_cause(Cause::Kind::no_time_boundary, source));
    }
  }
  return Objection{"each offline table has a time boundary"};
}

std::optional<Cause> find_planted_record(const Circumstances& run, const QueryError& error) {
  const auto planted = [&](const std::string& cluster, const std::string& table) {
    return Cause{.kind = Cause::Kind::planted_record, .cluster = cluster, .table = table};
  };
  for (const NamedSource& name : run.names()) {
    if (run.is_tampered(run.facts.cluster, name.intent.full_table())) {
      return planted(run.facts.cluster, name.intent.full_table());
    }
  }
  // A table that cannot be read may cost others their time boundary or their schema.
  const bool names_the_unreadable = error.code == ErrorCode::broker_resource_missing;
  for (const SourceTable& source :
       names_the_unreadable ? named_sources(run, error.message) : run.sources()) {
    if (run.is_tampered(source.cluster, source.table)) {
      return planted(source.cluster, source.table);
    }
  }
  return std::nullopt;
}

}  // namespace cuvee::sim::check
