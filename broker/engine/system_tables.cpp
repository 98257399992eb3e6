#include "broker/engine/system_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "broker/base/containers.h"
#include "broker/base/text.h"
#include "broker/bind/resolver.h"
#include "broker/routing/table_copies.h"

namespace cuvee {
namespace {

const Schema one_schema{"system.one", {{"dummy", Type::int32}}};
const Schema macros_schema{"system.macros", {{"macro"}, {"substitution"}}};
const Schema clusters_schema{"system.clusters",
                             {{"cluster"},
                              {"shard_num", Type::int32},
                              {"shard_weight", Type::int32},
                              {"shard_name"},
                              {"replica_num", Type::int32},
                              {"host_name"},
                              {"host_address"},
                              {"port", Type::int32},
                              {"is_local", Type::boolean},
                              {"is_active", Type::boolean},
                              {"errors_count", Type::int64}}};
const Schema segments_schema{
    "system.segments",
    {{"cluster"}, {"table"}, {"segment"}, {"host"}, {"state"}, {"rows", Type::int64}}};

/// On whose behalf the broker gives some rows: their virtual columns.
struct RowOwner {
  std::string cluster;
  std::string host_name;
  std::int32_t shard_number = 0;
};

class SystemBatch {
 public:
  explicit SystemBatch(const Schema& schema) {
    for (const Field& field : schema.fields) {
      rows_.add(field.name, Column(field.type));
    }
  }

  void add(std::initializer_list<Value> row) {
    for (std::size_t column = 0; const Value& value : row) {
      rows_.columns[column++].append(value);
    }
  }

  [[nodiscard]] Batch owned_by(const RowOwner& owner) const {
    Batch rows = rows_;
    const auto add_constant = [&](std::string_view name, const Value& value) {
      rows.add(std::string(name), Column::repeat(value, rows_.row_count()));
    };
    add_constant(cluster_name_column, Value::string(owner.cluster));
    add_constant("$hostName", Value::string(owner.host_name));
    add_constant("$segmentName", Value::string(""));
    add_constant("$partitionId", Value::array(Type::string_array, {Value::string("")}));
    add_constant(shard_number_column.name, Value::int32(owner.shard_number));
    std::vector<std::int64_t> ids(rows_.row_count());
    std::iota(ids.begin(), ids.end(), 0);
    rows.add("$docId", Column::of_integers(Type::int32, std::move(ids)));
    return rows;
  }

  [[nodiscard]] RowMaker maker(RowOwner owner) && {
    return [rows = std::move(*this), owner = std::move(owner)] { return rows.owned_by(owner); };
  }

 private:
  Batch rows_;
};

bool is_active(const ClusterView& cluster, const std::string& server) {
  const auto instance = cluster.snapshot->instances.find(server);
  return cluster.is_available && instance && instance->is_routable() &&
         cluster.snapshot->live_instances.find(server);
}

RowMaker make_one(RowOwner owner) {
  SystemBatch rows(one_schema);
  rows.add({Value::int32(0)});
  return std::move(rows).maker(std::move(owner));
}

SystemBatch list_macros(const ShardLists& lists) {
  SystemBatch rows(macros_schema);
  for (const auto& [macro, value] : lists.macros) {
    rows.add({Value::string(macro), Value::string(value)});
  }
  return rows;
}

SystemBatch list_clusters(const SystemTables& system) {
  std::map<std::pair<std::string, std::string>, std::uint64_t> failures;
  for (auto& [server, link] : system.engine.servers().links()) {
    failures[{server.cluster, server.id}] += link.health().failure_count();
  }
  SystemBatch rows(clusters_schema);
  for (const auto& [list, shards] : system.engine.settings().shards.lists) {
    for (std::int32_t shard_number = 0; const Shard& shard : shards) {
      ++shard_number;
      const ClusterView& cluster = cluster_named(system.federation, shard.cluster);
      std::vector<NamedServer> servers = servers_of(*cluster.snapshot);
      servers.resize(std::max<std::size_t>(servers.size(), 1));
      for (std::int32_t replica_number = 0; const NamedServer& server : servers) {
        const auto instance = cluster.snapshot->instances.find(server.id);
        const Address address = instance ? instance->address : Address();
        rows.add({Value::string(list), Value::int32(shard_number), Value::int32(shard.weight),
                  Value::string(shard.cluster), Value::int32(instance ? ++replica_number : 0),
                  Value::string(server.host_name), Value::string(address.host),
                  Value::int32(address.port), Value::boolean(&cluster == &system.federation.local),
                  Value::boolean(is_active(cluster, server.id)),
                  Value::int64(static_cast<std::int64_t>(failures[{cluster.name, server.id}]))});
      }
    }
  }
  return rows;
}

/// Lists the replicas of the ideal states, of one server if `only` is its id.
struct SegmentLister {
  ClusterSnapshotPtr cluster;
  std::vector<TableSnapshotPtr> tables;
  RowOwner owner;
  std::string only = {};

  Batch operator()() const {
    SystemBatch rows(segments_schema);
    for (const TableSnapshotPtr& table : tables) {
      const auto hidden = table->lineage->hidden_segments();
      for (std::size_t position = 0; position < table->ideal_state->size(); ++position) {
        if (!hidden.contains(table->ideal_state->name(position))) {
          add_segment(*table, position, rows);
        }
      }
    }
    return rows.owned_by(owner);
  }

  void add_segment(const TableSnapshot& table, std::size_t position, SystemBatch& rows) const {
    const SegmentStates& ideal = *table.ideal_state;
    const std::string segment(ideal.name(position));
    const std::int64_t count = table.summary_of(segment).rows.value_or(-1);
    const auto add_replica = [&](const std::string& server) {
      if (only.empty() || only == server) {
        const ReplicaState state = table.external_view->state_of(segment, server);
        rows.add({Value::string(cluster->name), Value::string(table.name), Value::string(segment),
                  Value::string(NamedServer::of(*cluster, server).host_name),
                  Value::string(std::string(to_string(state))), Value::int64(count)});
      }
    };
    if (ideal.replicas(position).empty()) {
      add_replica("");
    }
    for (const SegmentStates::Replica replica : ideal.replicas(position)) {
      add_replica(ideal.server_of(replica));
    }
  }
};

/// The clusters of all shard lists, each once, in the order of their names.
std::vector<const ClusterView*> listed_clusters(const SystemTables& system) {
  std::set<std::string_view> names;
  for (const auto& [list, shards] : system.engine.settings().shards.lists) {
    for (const Shard& shard : shards) {
      names.insert(shard.cluster);
    }
  }
  return transformed(names, [&](auto name) { return &cluster_named(system.federation, name); });
}

/// The request's database, as the clusters spell it.
std::string visible_database(const SystemTables& system) {
  std::vector<const ClusterView*> clusters = listed_clusters(system);
  clusters.insert(clusters.begin(), &system.federation.local);
  return spell_database(clusters, system.database, system.engine.settings().name_case);
}

/// The tables that the caller could query. A table whose records cannot be read goes into `losses`.
std::vector<TableSnapshotPtr> visible_tables(const SystemTables& system, const ClusterView& cluster,
                                             std::string_view database, std::vector<Loss>& losses) {
  const EngineSettings& settings = system.engine.settings();
  std::vector<TableSnapshotPtr> tables;
  for (const auto& [name, table] : cluster.snapshot->tables.all()) {
    if (database_of(name) != database || equals_ignoring_case(database, system_database) ||
        (system.may_read && !system.may_read(name)) ||
        (&cluster == &system.federation.local && table->config &&
         !check_tenant(*cluster.snapshot, name, table->config->broker_tenant,
                       settings.assignment))) {
      continue;
    }
    if (table->problem.empty()) {
      tables.push_back(table);
    } else {
      losses.push_back(unroutable(cluster, *table));
    }
  }
  return tables;
}

/// For `cluster` a shard is spoken for by its first active server.
SystemRows read_system_shard(const SystemTables& system, std::string_view table,
                             std::string_view database, const ClusterView& cluster,
                             bool all_replicas, std::int32_t& last_number) {
  std::vector<NamedServer> servers = servers_of(*cluster.snapshot);
  if (!all_replicas) {
    const auto active = std::ranges::find_if(
        servers, [&](const NamedServer& server) { return is_active(cluster, server.id); });
    servers = {{active == servers.end() ? "" : active->host_name, ""}};
  }
  std::int32_t number =
      std::exchange(last_number, last_number + static_cast<std::int32_t>(servers.size()));
  if (!cluster.is_available) {
    return {.losses = {not_connected(system.federation, cluster)}};
  }
  SystemRows rows;
  const bool lists_segments = table == segments_schema.name;
  const std::vector<TableSnapshotPtr> tables =
      lists_segments ? visible_tables(system, cluster, database, rows.losses)
                     : std::vector<TableSnapshotPtr>();
  for (const NamedServer& server : servers) {
    const RowOwner owner{cluster.name, server.host_name, ++number};
    if (all_replicas && !is_active(cluster, server.id)) {
      rows.losses.push_back({.kind = Loss::Kind::server_offline,
                             .cluster = cluster.name,
                             .server = server.host_name});
    } else {
      rows.makers.push_back(
          lists_segments ? RowMaker(SegmentLister{cluster.snapshot, tables, owner, server.id})
                         : make_one(owner));
    }
  }
  return rows;
}

}  // namespace

std::shared_ptr<const Schema> SystemTables::schema_of(std::string_view name) {
  for (const Schema* schema : {&one_schema, &macros_schema, &clusters_schema, &segments_schema}) {
    if (equals_ignoring_case(name, schema->name)) {
      return std::make_shared<const Schema>(*schema);
    }
  }
  return nullptr;
}

SystemRows SystemTables::read(std::string_view table) const {
  const std::string& broker_id = engine.settings().link.broker_id;
  const RowOwner broker{federation.local.name,
                        NamedServer::of(*federation.local.snapshot, broker_id).host_name};
  if (table == one_schema.name) {
    return {{make_one(broker)}};
  }
  if (table == macros_schema.name) {
    return {{list_macros(engine.settings().shards).maker(broker)}};
  }
  if (table == clusters_schema.name) {
    return {{list_clusters(*this).maker(broker)}};
  }
  SystemRows rows;
  const std::string spelled = visible_database(*this);
  for (const ClusterView* cluster : listed_clusters(*this)) {
    if (!cluster->is_available) {
      rows.losses.push_back(not_connected(federation, *cluster));
    }
    if (cluster->is_available || cluster == &federation.local) {
      rows.makers.emplace_back(SegmentLister{cluster->snapshot,
                                             visible_tables(*this, *cluster, spelled, rows.losses),
                                             {cluster->name, broker.host_name}});
    }
  }
  return rows;
}

QueryResult<std::vector<SystemRows>> SystemTables::read_shards(std::string_view table,
                                                               std::span<const Shard> shards,
                                                               bool all_replicas) const {
  if (table != one_schema.name && table != segments_schema.name) {
    return named_error(
        ErrorCode::query_validation,
        fmt::format("{} is this broker's own, and no shard has it: read it without cluster()",
                    table));
  }
  std::vector<SystemRows> rows;
  std::int32_t last_number = 0;
  const std::string spelled = visible_database(*this);
  for (const Shard& shard : shards) {
    rows.push_back(read_system_shard(*this, table, spelled,
                                     cluster_named(federation, shard.cluster), all_replicas,
                                     last_number));
  }
  return rows;
}

}  // namespace cuvee
