#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "broker/helix/cluster_paths.h"
#include "broker/service/broker.h"
#include "fakes/controller/controller.h"
#include "fakes/server/server.h"
#include "fakes/zookeeper/ensemble.h"
#include "sim/faults/injector.h"
#include "sim/federation/placement.h"
#include "sim/format/scenario.h"
#include "sim/format/segment_names.h"
#include "sim/kernel/testbed.h"

namespace cuvee::sim {

/// The state of one fake cluster that survives the crashes of its nodes.
struct FakeCluster {
  ClusterPaths paths;
  std::vector<std::string> zookeepers;  ///< The node names of the ensemble's members.
  fakes::ZooKeeperEnsemble ensemble;
  std::shared_ptr<fakes::ControllerDisk> store;
  /// The segment names that were declared or loaded, by table, so that a load can pick a new one.
  std::map<std::string, UsedSegmentNames> segment_names;

  [[nodiscard]] UsedSegmentNames& names_of(const std::string& table) {
    return segment_names.try_emplace(table, table).first->second;
  }
};

/// A scenario's clusters as running nodes on a testbed, in either world. It builds each ZooKeeper,
/// controller, server and broker, fills their stores with the declared data, and starts them in
/// order. It owns the Injector, and applies the faults that act inside a program. Its tasks run as
/// the testbed's client. The functions of client.h send it requests, and those of changes.h change
/// its data.
class Federation final : private Injector::Host {
 public:
  /// Builds the nodes without starting them. The testbed must have no nodes, and must outlive the
  /// federation. The scenario is not kept. Fails for a config or a table that a broker or a
  /// controller would refuse.
  [[nodiscard]] static Read<std::unique_ptr<Federation>> create(Testbed& testbed,
                                                                const Scenario& scenario,
                                                                NodePlacement placement = {});

  ~Federation();

  /// Starts ZooKeeper and the servers, applies the scenario's `faults`, and starts the brokers and
  /// controllers. It ends when every node that can start is ready.
  Task<Status> start();
  /// Drains and stops every node, ZooKeeper last.
  Task<> stop();
  /// Applies a fault through the injector. For an `offline`, it also waits until the reachable
  /// brokers know of it.
  Task<Status> apply(Fault fault);

  [[nodiscard]] Testbed& testbed() const { return testbed_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }
  [[nodiscard]] Injector& injector() { return injector_; }
  [[nodiscard]] bool is_live() const { return placement_.is_live; }
  /// The fake clusters, by name. Real clusters are not included.
  [[nodiscard]] std::map<std::string, FakeCluster>& clusters() { return clusters_; }
  /// The listener is called after each change of injector().in_force(). An empty function removes
  /// it.
  void on_faults_changed(std::function<void()> listener) { fault_listener_ = std::move(listener); }

  // The functions below take the name of a node of the roster, which must have a role that suits
  // them.

  [[nodiscard]] Address address(std::string_view node) const;
  /// The address at which the node serves HTTP, which for a server is its admin port.
  [[nodiscard]] Address http_address(std::string_view node) const;
  [[nodiscard]] const std::string& instance_id(const std::string& node) const;
  [[nodiscard]] const BrokerConfig& broker_config(const std::string& node) const;
  /// The node's program, or null while the node is down.
  [[nodiscard]] Broker* broker(std::string_view node) const;
  [[nodiscard]] fakes::Server* server(std::string_view node) const;
  /// Whether an `offline` fault holds that server's replica of the segment.
  [[nodiscard]] bool holds_offline(const std::string& node, const fakes::SegmentKey& key) const;
  [[nodiscard]] bool is_spent(const ActiveFault& active) const override;
  /// Whether the node is up and not paused.
  [[nodiscard]] bool is_running(std::string_view node) const;
  /// Whether the node runs, and has a working link to a quorum of that cluster's ZooKeeper.
  [[nodiscard]] bool reaches_zookeeper(const std::string& node, const std::string& cluster) const;

 private:
  /// What a server or a broker keeps across restarts. Only a server has a disk, and only a broker
  /// has a config. Of the knobs, a broker heeds the faults on requests.
  struct Instance {
    std::string id;
    std::shared_ptr<fakes::ServerKnobs> knobs = std::make_shared<fakes::ServerKnobs>();
    std::shared_ptr<fakes::ServerDisk> disk;
    std::shared_ptr<BrokerConfig> config;
  };

  Federation(Testbed& testbed, const Scenario& scenario, NodePlacement placement);

  // federation_build.cpp
  Read<> build_cluster(const Scenario& scenario, const ClusterSpec& spec, const Settings& connect);
  Read<> build_real_cluster(const Scenario& scenario, const ClusterSpec& spec,
                            const Settings& connect);
  [[nodiscard]] std::string name_real_server(const std::string& caller,
                                             const Address& address) const;
  void add_zookeeper(const Roster::Member& member);
  void add_server(const Roster::Member& member, fakes::ServerSettings settings);
  void add_broker(const Roster::Member& member, BrokerConfig config);

  // federation_faults.cpp
  void faults_changed() override;
  void expire_sessions(const NodeSet& nodes, const std::string& cluster) override;
  void apply_to_instance(const std::string& node, Instance& instance);
  void apply_to_ensemble(FakeCluster& cluster);
  [[nodiscard]] bool in_contact(const std::string& from, const std::string& to) const;

  Task<Status> start_all(Role role);

  Testbed& testbed_;
  NodePlacement placement_;
  Roster roster_;
  std::vector<Fault> first_faults_;
  std::map<std::string, FakeCluster> clusters_;
  std::map<std::string, Instance> instances_;
  /// Faults up to this id have been given to the knobs, which may have used them up since.
  std::uint64_t last_fault_given_ = 0;
  std::function<void()> fault_listener_;
  Injector injector_;
};

/// Polls the condition, at growing intervals, until it holds. Gives false if it did not hold within
/// `limit`, or if the task was cancelled.
Task<bool> await_condition(Runtime& runtime, std::function<bool()> condition, Duration limit);

}  // namespace cuvee::sim
