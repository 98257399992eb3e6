#include "sim/check/model/system_rows.h"

#include <algorithm>
#include <set>

#include "broker/base/text.h"

namespace cuvee::sim::check {
namespace {

const Schema* system_schema(const std::string& name) {
  static const Schema schemas[] = {
      {"one", {{"dummy", Type::int32}}},
      {"macros", {{"macro"}, {"substitution"}}},
      {"clusters",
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
        {"errors_count", Type::int64}}},
      {"segments",
       {{"cluster"}, {"table"}, {"segment"}, {"host"}, {"state"}, {"rows", Type::int64}}}};
  const auto* found = std::ranges::find(schemas, name, &Schema::name);
  return found == std::end(schemas) ? nullptr : found;
}

class SystemTableWriter {
 public:
  SystemTableWriter(const SystemRowMaker& source, SystemRows& out) : source_(source), out_(out) {}

  /// Writes the rows that the broker gives in its own name.
  Status write_own() {
    const BrokerFacts& facts = source_.facts;
    CUVEE_ASSIGN(const InstanceConfig own,
                 source_.records.read<InstanceConfig>(facts.cluster,
                                                      "CONFIGS/PARTICIPANT/" + facts.joins_as));
    if (table() == "segments") {
      std::set<std::string> listed;
      for (const auto& [name, list] : facts.shard_lists) {
        listed.insert(list.clusters.begin(), list.clusters.end());
      }
      for (const std::string& cluster : listed) {
        begin_part(cluster, own.host_name(), 0);
        CUVEE_TRY(write_segments(cluster, ""));
      }
      return {};
    }
    begin_part(facts.cluster, own.host_name(), 0);
    if (table() == "clusters") {
      return write_clusters();
    }
    if (table() == "one") {
      add_row({Value::int32(0)});
      return {};
    }
    for (const auto& [macro, substitution] : facts.macros) {
      add_row({Value::string(macro), Value::string(substitution)});
    }
    return {};
  }

  Status write_call(const ShardCall& call) {
    out_.table.numbers_shards = true;
    std::int64_t number = 0;
    for (const std::string& cluster : source_.facts.shard_lists.at(call.list).clusters) {
      CUVEE_ASSIGN(const std::vector<PicturedServer> servers, servers_in(cluster));
      if (!call.all_replicas) {
        const auto first = std::ranges::find_if(servers, &PicturedServer::is_active);
        begin_part(cluster, first == servers.end() ? "" : first->config.host_name(), ++number);
        CUVEE_TRY(write_shard(cluster, ""));
        continue;
      }
      for (const auto& [config, is_active] : servers) {
        ++number;
        out_.lacks_a_server = out_.lacks_a_server || !is_active;
        if (is_active) {
          begin_part(cluster, config.host_name(), number);
          CUVEE_TRY(write_shard(cluster, config.id));
        }
      }
    }
    return {};
  }

 private:
  [[nodiscard]] const std::string& table() const { return out_.table.schema->name; }

  [[nodiscard]] Result<std::vector<PicturedServer>> servers_in(const std::string& cluster) const {
    if (!source_.records.is_known(source_.broker, cluster, source_.began)) {
      return invalid("the broker may be behind");
    }
    return ClusterPicture{source_.records, cluster}.servers();
  }

  void begin_part(const std::string& cluster, const std::string& host, std::int64_t number) {
    Segment& content = out_.contents.emplace_back(Segment{*out_.table.schema});
    for (const Field& field : content.schema.fields) {
      content.rows.add(field.name, Column(field.type));
    }
    out_.table.parts.push_back({.content = &content,
                                .cluster = out_.names.emplace_back(cluster),
                                .server = out_.names.emplace_back(host),
                                .segment = "",
                                .shard_number = number});
  }

  void add_row(std::initializer_list<Value> cells) {
    auto column = out_.contents.back().rows.columns.begin();
    for (const Value& cell : cells) {
      (column++)->append(cell);
    }
  }

  Status write_shard(const std::string& cluster, const std::string& only_server) {
    if (table() == "one") {
      add_row({Value::int32(0)});
      return {};
    }
    return table() == "segments" ? write_segments(cluster, only_server)
                                 : invalid("no shard has this table");
  }

  Status write_clusters() {
    for (const auto& [name, list] : source_.facts.shard_lists) {
      for (std::size_t shard = 0; shard < list.clusters.size(); ++shard) {
        const std::string& cluster = list.clusters[shard];
        CUVEE_ASSIGN(std::vector<PicturedServer> servers, servers_in(cluster));
        std::int64_t replica = servers.empty() ? -1 : 0;
        servers.resize(std::max<std::size_t>(servers.size(), 1));
        for (const auto& [config, is_active] : servers) {
          add_row({Value::string(name), Value::integer(Type::int32, std::int64_t(shard) + 1),
                   Value::integer(Type::int32, list.weights[shard]), Value::string(cluster),
                   Value::integer(Type::int32, ++replica), Value::string(config.host_name()),
                   Value::string(config.address.host), Value::int32(config.address.port),
                   Value::boolean(cluster == source_.facts.cluster), Value::boolean(is_active),
                   Value::int64(0)});
        }
      }
    }
    return {};
  }

  Status write_segments(const std::string& cluster, const std::string& only_server) {
    CUVEE_ASSIGN(const std::vector<PicturedServer> servers, servers_in(cluster));
    if (source_.may_lack_metadata) {
      return invalid("the broker may not know how many rows a segment has");
    }
    NameMap<std::string> hosts;
    for (const PicturedServer& server : servers) {
      hosts[server.config.id] = server.config.host_name();
    }
    const ClusterPicture picture{source_.records, cluster};
    for (const std::string& name : picture.table_names()) {
      if (!equals_ignoring_case(database_of(name), source_.database) ||
          equals_ignoring_case(source_.database, "system") || !source_.caller.may_read(name)) {
        continue;
      }
      if (database_of(name) != source_.database) {
        return invalid("the database is spelt in two ways");
      }
      CUVEE_ASSIGN(const PicturedTable table, picture.table(name));
      CUVEE_ASSIGN(const bool is_served,
                   cluster == source_.facts.cluster
                       ? picture.is_served_by(source_.facts, name, table.config.broker_tenant)
                       : Result<bool>(true));
      if (is_served) {
        write_replicas(cluster, name, table, hosts, only_server);
      }
    }
    return {};
  }

  void write_replicas(const std::string& cluster, const std::string& name,
                      const PicturedTable& table, const NameMap<std::string>& hosts,
                      const std::string& only_server) {
    static const Replicas nowhere = {{"", ReplicaState::offline}};
    for (const auto& [segment, replicas] : table.ideal_state.partitions) {
      for (const auto& [server, wanted] : replicas.empty() ? nowhere : replicas) {
        if (only_server.empty() || only_server == server) {
          const ReplicaState state = table.external_view.state_of(segment, server);
          add_row({Value::string(cluster), Value::string(name), Value::string(segment),
                   Value::string(hosts.contains(server) ? hosts.at(server) : server),
                   Value::string(std::string(to_string(state))),
                   Value::int64(table.metadata.at(segment).total_docs.value_or(-1))});
        }
      }
    }
  }

  const SystemRowMaker& source_;
  SystemRows& out_;
};

}  // namespace

Status SystemRowMaker::make(const TableMention& mention, SystemRows& rows) const {
  const std::string name(without_database(mention.name));
  rows.table = {.name = mention.call ? mention.call->name() : name,
                .schema = system_schema(to_lower(name))};
  if (rows.table.schema == nullptr) {
    return invalid("there is no such system table");
  }
  SystemTableWriter writer(*this, rows);
  return mention.call ? writer.write_call(*mention.call) : writer.write_own();
}

}  // namespace cuvee::sim::check
