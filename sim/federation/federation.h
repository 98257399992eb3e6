#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "broker/protocol/cluster_paths.h"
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

/// What outlives the crashes of one cluster's nodes.
struct FakeCluster {
  ClusterPaths paths;
  std::vector<std::string> zookeepers;  ///< Their node names.
  fakes::ZooKeeperEnsemble ensemble;
  std::shared_ptr<fakes::ControllerDisk> store;
  /// By table: the names that were declared or loaded, so that a load picks a new one.
  std::map<std::string, SegmentNames> segment_names;

  [[nodiscard]] SegmentNames& names_of(const std::string& table) {
    return segment_names.try_emplace(table, table).first->second;
  }
};

/// The nodes of a scenario on a testbed, in either world, with the declared data in their stores.
/// Its tasks run as the testbed's client. client.h and changes.h act on it.
class Federation final : private Injector::Host {
 public:
  /// Nothing runs yet. The testbed has no nodes, and outlives this; the scenario is not kept.
  /// The mistake is a config or a table that a broker or a controller would refuse.
  [[nodiscard]] static Read<std::unique_ptr<Federation>> create(Testbed& testbed,
                                                                const Scenario& scenario,
                                                                Placement placement = {});

  ~Federation();

  /// Starts ZooKeeper and the servers, applies the scenario's `faults`, and starts the brokers and
  /// controllers. It ends when every node that can start is ready.
  Task<Status> start();
  /// Drains and stops every node, ZooKeeper last.
  Task<> stop();
  /// As Injector::apply, but an `offline` also waits until the brokers in reach know of it.
  Task<Status> apply(Fault fault);

  [[nodiscard]] Testbed& testbed() const { return testbed_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }
  [[nodiscard]] Injector& injector() { return injector_; }
  [[nodiscard]] bool is_live() const { return placement_.is_live; }
  /// Real ones are not among them.
  [[nodiscard]] std::map<std::string, FakeCluster>& clusters() { return clusters_; }
  /// Called after each change of injector().in_force(). An empty one takes it off.
  void on_faults_changed(std::function<void()> listener) { fault_listener_ = std::move(listener); }

  // These take the name of a node of the roster, in a role that suits them.

  [[nodiscard]] Address address(std::string_view node) const;
  /// The same, but a server's admin port.
  [[nodiscard]] Address http_address(std::string_view node) const;
  [[nodiscard]] const std::string& instance_id(const std::string& node) const;
  [[nodiscard]] const BrokerConfig& broker_config(const std::string& node) const;
  /// Null while it is down.
  [[nodiscard]] Broker* broker(std::string_view node) const;
  [[nodiscard]] fakes::Server* server(std::string_view node) const;
  /// Whether an `offline` is on that server's replica.
  [[nodiscard]] bool holds_offline(const std::string& node, const fakes::SegmentKey& key) const;
  [[nodiscard]] bool is_spent(const ActiveFault& active) const override;
  /// Up, and not paused.
  [[nodiscard]] bool is_running(std::string_view node) const;
  /// Whether it runs, and has a clear link to a majority that can serve that cluster's ZooKeeper.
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

  Federation(Testbed& testbed, const Scenario& scenario, Placement placement);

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
  void turn_knobs(const std::string& node, Instance& instance);
  void tell_ensemble(FakeCluster& cluster);
  [[nodiscard]] bool in_contact(const std::string& from, const std::string& to) const;

  Task<Status> start_all(Role role);

  Testbed& testbed_;
  Placement placement_;
  Roster roster_;
  std::vector<Fault> first_faults_;
  std::map<std::string, FakeCluster> clusters_;
  std::map<std::string, Instance> instances_;
  /// Faults up to this id have been given to the knobs, which may have used them up since.
  std::uint64_t last_fault_given_ = 0;
  std::function<void()> fault_listener_;
  Injector injector_;
};

/// Looks again and again, less and less often, until the condition holds. False if it did not
/// within `limit`, or if the task was cancelled.
Task<bool> await_condition(Runtime& runtime, std::function<bool()> condition, Duration limit);

}  // namespace cuvee::sim
