#include "fakes/controller/seed.h"

#include <fmt/core.h>

#include "broker/base/containers.h"
#include "fakes/controller/assignment.h"
#include "fakes/controller/records.h"
#include "fakes/controller/table_rules.h"

namespace cuvee::fakes {
namespace {

class Seeder {
 public:
  Seeder(const ControllerSettings& settings, const DeclaredCluster& cluster)
      : settings_(settings), cluster_(cluster), paths_(settings.cluster) {
    seeded_.znodes = empty_cluster(settings, cluster.cluster_config);
    seeded_.znodes.pop_back();  // finish() writes brokerResource.
    for (const InstanceConfig& instance : cluster.instances) {
      add(paths_.instance_config(instance.id), instance);
      for (std::string& path : paths_.instance_skeleton(instance.id)) {
        seeded_.znodes.emplace_back(std::move(path), "");
      }
    }
  }

  Status add_table(DeclaredTable table) {
    const TableConfig& config = table.config;
    CUVEE_TRY(check_table(config, table.schema));
    CUVEE_TRY(claim_name(config.name, config.broker_tenant));
    CUVEE_TRY(add_schema(raw_table_name(config.name), table.schema));
    CUVEE_ASSIGN(const auto servers, servers_for(config, cluster_.instances, settings_.servers));
    add(paths_.table_config(config.name), config);
    seeded_.znodes.emplace_back(paths_.segment(config.name), "");

    ResourceState ideal = ResourceState::create(config.name, config.replication);
    for (auto& [name, rows] : table.segments) {
      if (ideal.partitions.contains(name)) {
        return invalid(fmt::format("Table {} has two segments named '{}'", config.name, name));
      }
      CUVEE_TRY(store_segment(config, name, {table.schema, std::move(rows), config.null_handling},
                              servers, ideal));
    }
    add(paths_.ideal_state(config.name), ideal);
    ResourceState view = empty_view_of(ideal);
    view.partitions = std::move(ideal.partitions);
    add(paths_.external_view(config.name), view);
    return {};
  }

  Status add_logical_table(DeclaredLogicalTable table) {
    const LogicalTableConfig& config = table.config;
    CUVEE_TRY(check_logical_table(config));
    for (const TableType type : {TableType::offline, TableType::realtime}) {
      if (brokers_.partitions.contains(with_table_type(config.name, type))) {
        return invalid(fmt::format("Table name: {} already exists", config.name));
      }
    }
    CUVEE_TRY(claim_name(config.name, config.broker_tenant));
    add(paths_.logical_table(config.name), config);
    return table.schema ? add_schema(config.name, *table.schema) : Status();
  }

  SeededCluster finish() {
    // Brokers hold no data, so they are in the view only once they run.
    add(paths_.external_view(broker_resource), empty_view_of(brokers_));
    add(paths_.ideal_state(broker_resource), brokers_);
    return std::move(seeded_);
  }

 private:
  template <class Model>
  void add(std::string path, const Model& model) {
    seeded_.znodes.emplace_back(std::move(path), encode_record(model.to_record()));
  }

  Status claim_name(const std::string& table, const std::string& tenant) {
    CUVEE_ASSIGN(Replicas brokers, brokers_for(table, tenant, cluster_.instances));
    if (!brokers_.partitions.emplace(table, std::move(brokers)).second) {
      return invalid(fmt::format("Table {} is declared twice", table));
    }
    return {};
  }

  Status add_schema(std::string_view name, Schema& schema) {
    schema.name = name;
    std::string json = to_json_text(schema);
    // Segments hold no MAP column, but a broker must know that the table has one.
    if (!schema.unsupported.empty()) {
      CUVEE_ASSIGN(Json whole, parse_json(json));
      for (const UnsupportedField& field : schema.unsupported) {
        whole["complexFieldSpecs"].push_back(
            {{"name", field.name}, {"dataType", field.type}, {"fieldType", "COMPLEX"}});
      }
      json = dump_json(whole);
    }
    const auto [stored, is_new] = schemas_.emplace(name, json);
    if (is_new) {
      add(paths_.schema(name), SchemaRecord{schema.name, std::move(json)});
    } else if (stored->second != json) {
      return invalid(fmt::format(
          "The offline and realtime halves of table {} share one schema, but declare two", name));
    }
    return {};
  }

  Status store_segment(const TableConfig& table, const std::string& name, const Segment& segment,
                       const std::vector<std::string>& servers, ResourceState& ideal) {
    CUVEE_TRY(check_name("segment", name));
    CUVEE_ASSIGN(PackedSegment packed, describe_segment(table, segment, encode_segment(segment)));
    const Replicas& homes = add_segment(ideal, name, packed.partition, servers, table.replication);
    const ControllerDisk::Key key{table.name, name, *packed.metadata.crc};
    stamp_segment(packed.metadata, key, settings_.address, cluster_.loaded_at);
    seeded_.disk.last_keyed_push = cluster_.loaded_at;
    add(paths_.segment(table.name, name), packed.metadata);
    seeded_.disk.segments.emplace(key, packed.blob);
    seeded_.segments.push_back({key, packed.blob, keys_of(homes)});
    return {};
  }

  const ControllerSettings& settings_;
  const DeclaredCluster& cluster_;
  ClusterPaths paths_;
  ResourceState brokers_ = ResourceState::create(broker_resource, 0);
  StringMap schemas_;
  SeededCluster seeded_;
};

}  // namespace

Result<SeededCluster> seed_cluster(const ControllerSettings& settings, DeclaredCluster cluster) {
  CUVEE_TRY(check_name("cluster", settings.cluster));
  Seeder seeder(settings, cluster);
  for (DeclaredTable& table : cluster.tables) {
    CUVEE_TRY(seeder.add_table(std::move(table)));
  }
  for (DeclaredLogicalTable& table : cluster.logical_tables) {
    CUVEE_TRY(seeder.add_logical_table(std::move(table)));
  }
  return seeder.finish();
}

}  // namespace cuvee::fakes
