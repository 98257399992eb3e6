

#include "broker/zookeeper/zookeeper.h"
#include "fakes/server/older_version.h"
#include "sim/federation/broker_faults.h"
#include "sim/federation/declarations.h"
#include "sim/federation/federation.h"

namespace cuvee::sim {
namespace {

constexpr Duration declared_data_age = 24h;

/// Every server can hold every declared table, whatever tenants their configs name.
void tag_servers(fakes::DeclaredCluster& declared) {
  for (InstanceConfig& instance : declared.instances) {
    for (const fakes::DeclaredTable& table : declared.tables) {
      if (instance_type_of(instance.id) == InstanceType::server &&
          !instance.has_tag(table.config.server_tag)) {
        instance.tags.push_back(table.config.server_tag);
      }
    }
  }
}

/// `disks` holds each server's disk, by instance id.
Status fill_stores(fakes::SeededCluster seeded, FakeCluster& cluster,
                   const std::map<std::string, fakes::ServerDisk*>& disks) {
  for (auto& [path, data] : seeded.znodes) {
    CUVEE_TRY(cluster.ensemble.put(path, std::move(data)));
  }
  for (const fakes::SeededCluster::Placement& segment : seeded.segments) {
    cluster.names_of(segment.key.table).add(segment.key.segment);
    for (const std::string& id : segment.servers) {
      disks.at(id)->put({segment.key.table, segment.key.segment}, segment.blob);
    }
  }
  cluster.store = std::make_shared<fakes::ControllerDisk>(std::move(seeded.disk));
  return {};
}

}  // namespace

Federation::Federation(Testbed& testbed, const Scenario& scenario, NodePlacement placement)
    : testbed_(testbed),
      placement_(std::move(placement)),
      roster_(roster_of(scenario)),
      first_faults_(scenario.faults),
      injector_(
          testbed, roster_, *this,
          placement_.is_live ? scenario.network : scenario.network.with_simulation_defaults()) {}

Read<std::unique_ptr<Federation>> Federation::create(Testbed& testbed, const Scenario& scenario,
                                                     NodePlacement placement) {
  if (!placement.is_live) {
    CUVEE_TRY(check_can_simulate(scenario));
  }
  std::unique_ptr<Federation> federation(new Federation(testbed, scenario, std::move(placement)));
  Settings connect;
  for (const Roster::Member& member : federation->roster_.members()) {
    const Address address = federation->address(member.name);
    testbed.links().name_address(address, member.name);
    testbed.links().name_address(federation->http_address(member.name), member.name);
    if (member.role == Role::zookeeper) {
      connect[member.cluster] += (member.number > 1 ? "," : "") + to_string(address);
    }
  }
  for (const ClusterSpec& cluster : scenario.clusters) {
    connect.emplace(cluster.name, cluster.zookeeper);
  }
  for (const ClusterSpec& cluster : scenario.clusters) {
    CUVEE_TRY(cluster.is_real() ? federation->build_real_cluster(scenario, cluster, connect)
                                : federation->build_cluster(scenario, cluster, connect));
  }
  return federation;
}

Federation::~Federation() { testbed_.links().set_namer({}); }

Read<> Federation::build_real_cluster(const Scenario& scenario, const ClusterSpec& spec,
                                      const Settings& connect) {
  const Result<ZkAddress> zookeeper = parse_zookeeper_address(spec.zookeeper);
  CUVEE_ASSERT(zookeeper.has_value(), "the reader has checked the address");
  for (const Address& server : zookeeper->servers) {
    testbed_.links().name_address(server, group_name(spec.name, Role::zookeeper));
  }
  testbed_.links().set_namer(std::bind_front(&Federation::name_real_server, this));
  for (const Roster::Member& member : roster_.members()) {
    if (member.cluster == spec.name) {
      CUVEE_ASSIGN(BrokerConfig config,
                   declare_broker(scenario, spec, address(member.name), connect));
      add_broker(member, std::move(config));
    }
  }
  return {};
}

/// Asks the calling broker for a real server's cluster, since no other node knows it.
std::string Federation::name_real_server(const std::string& caller, const Address& address) const {
  const Broker* program = roster_.find(caller) ? broker(caller) : nullptr;
  const std::string cluster = program != nullptr ? program->cluster_at(address) : "";
  return cluster.empty() ? "" : group_name(cluster, Role::server);
}

Read<> Federation::build_cluster(const Scenario& scenario, const ClusterSpec& spec,
                                 const Settings& connect) {
  FakeCluster& cluster =
      clusters_
          .emplace(spec.name, FakeCluster{.paths = ClusterPaths(spec.name),
                                          .ensemble = fakes::ZooKeeperEnsemble(spec.zookeepers)})
          .first->second;
  const std::string controller_name = node_name(spec.name, Role::controller);
  fakes::ControllerSettings controller{.cluster = spec.name, .address = address(controller_name)};
  std::vector<InstanceConfig> configs;
  std::string tenant(default_tenant);
  std::map<std::string, fakes::ServerDisk*> disks;
  for (const Roster::Member& member : roster_.members()) {
    if (member.cluster != spec.name) {
      continue;
    }
    const Address at = address(member.name);
    if (member.role == Role::zookeeper) {
      controller.zookeepers.push_back(at);
      add_zookeeper(member);
    } else if (member.role == Role::server) {
      InstanceConfig& config =
          configs.emplace_back(InstanceConfig::create(InstanceType::server, at));
      config.admin_port = http_address(member.name).port;
      config.rest.simple_fields[instance_label_key] = member.name;
      CUVEE_ASSIGN(Settings properties,
                   server_properties(scenario, spec, controller.servers.size()));
      fakes::publish_version(properties, config);
      controller.servers.push_back(config.id);
      add_server(member,
                 {spec.name, controller.zookeepers, at, *config.admin_port, std::move(properties)});
      disks[config.id] = instances_.at(member.name).disk.get();
    } else if (member.role == Role::broker) {
      CUVEE_ASSIGN(BrokerConfig config, declare_broker(scenario, spec, at, connect));
      configs.emplace_back(InstanceConfig::create(InstanceType::broker, at)).tags = config.tags;
      tenant = tenant_of(config);
      controller.session_timeout = config.session_timeout;
      controller.cancels_one_duplicate = config.cancels_one_duplicate;
      add_broker(member, std::move(config));
    }
  }

  CUVEE_ASSIGN(fakes::DeclaredCluster declared,
               declare_tables(scenario, spec, tenant, testbed_.client().time_of_day()));
  declared.instances = std::move(configs);
  declared.loaded_at = testbed_.client().time_of_day() -
                       std::chrono::duration_cast<std::chrono::milliseconds>(declared_data_age);
  tag_servers(declared);
  Result<fakes::SeededCluster> seeded = fakes::seed_cluster(controller, std::move(declared));
  if (!seeded) {
    return locate_refusal(scenario, spec, seeded.error());
  }
  if (const Status stored = fill_stores(std::move(*seeded), cluster, disks); !stored) {
    return locate_refusal(scenario, spec, stored.error());
  }
  testbed_.add_node(controller_name,
                    [settings = std::move(controller), store = cluster.store](Runtime& runtime) {
                      return fakes::make_controller(runtime, settings, store);
                    });
  return {};
}

void Federation::add_zookeeper(const Roster::Member& member) {
  FakeCluster& cluster = clusters_.at(member.cluster);
  cluster.zookeepers.push_back(member.name);
  testbed_.add_node(member.name, [ensemble = cluster.ensemble, index = member.number - 1,
                                  at = address(member.name)](Runtime& runtime) {
    return ensemble.make_member(runtime, index, at);
  });
}

void Federation::add_server(const Roster::Member& member, fakes::ServerSettings settings) {
  const Instance& instance =
      instances_[member.name] = {.id = cuvee::instance_id(InstanceType::server, settings.address),

                                 .disk = std::make_shared<fakes::ServerDisk>()};
  testbed_.add_node(member.name, [instance, settings = std::move(settings)](Runtime& runtime) {
    return fakes::make_server(runtime, settings, instance.disk, instance.knobs);
  });
}

void Federation::add_broker(const Roster::Member& member, BrokerConfig config) {
  const Instance& instance = instances_[member.name] = {
      .id = config.instance_id, .config = std::make_shared<BrokerConfig>(std::move(config))};
  testbed_.add_node(member.name, [instance](Runtime& runtime) {
    return make_broker(
        runtime, *instance.config,
        answer_by_faults(runtime, {instance.knobs, &instance.knobs->request_faults}));
  });
}

}  // namespace cuvee::sim
