#pragma once

#include <gmock/gmock.h>

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "broker/helix/cluster_paths.h"
#include "broker/helix/resource_state.h"
#include "broker/http/http.h"
#include "broker/wire/data_table.h"
#include "broker/wire/request.h"
#include "fakes/rows/segment.h"
#include "fakes/server/server.h"
#include "fakes/zookeeper/ensemble.h"
#include "sim/kernel/simulation.h"

namespace cuvee::fakes {

/// One server, a ZooKeeper, and a store of segments. The test plays controller and broker.
class ServerBench {
 public:
  static constexpr const char* id = "Server_localhost_8098";

  explicit ServerBench(std::map<std::string, std::string> config = {});

  /// Stores the segment, writes its metadata, and assigns it to the server.
  void publish(const SegmentKey& key, const Segment& segment);
  void unassign(const SegmentKey& key);
  void set_enabled(const std::string& table, bool enabled);
  /// Starts the server, and waits until it is ready and a second has passed.
  void start();

  [[nodiscard]] sim::Node& node() { return *simulation.find_node("localhost"); }
  [[nodiscard]] Server& server() { return static_cast<Server&>(*node().program()); }
  /// What the session of its live instance says of the table.
  [[nodiscard]] NameMap<ReplicaState> current_states(const std::string& table) const;

  /// On one connection, which is opened when there is none.
  void send(std::string_view frame);
  /// Empty if none comes within a minute.
  std::optional<std::string> receive();
  DataTable ask(const InstanceRequest& request);
  void hang_up() { stream_ = nullptr; }
  HttpResponse admin(const std::string& method, const std::string& target);

  const ClusterPaths paths{"east"};
  std::map<std::string, std::string> blobs;  ///< By their paths at the store.
  std::shared_ptr<ServerDisk> disk = std::make_shared<ServerDisk>();
  std::shared_ptr<ServerKnobs> knobs = std::make_shared<ServerKnobs>();
  ZooKeeperEnsemble ensemble;
  sim::Simulation simulation;

 private:
  void write_ideal_state(const std::string& table);

  std::map<std::string, ResourceState> ideal_states_;
  StreamPtr stream_;
};

/// With the columns `id` INT and `s` STRING, from a JSON array of rows.
[[nodiscard]] Segment small_segment(std::string_view rows);
/// Of table t_OFFLINE.
[[nodiscard]] InstanceRequest request_for(std::vector<Expression> select,
                                          std::vector<std::string> segments);
/// Its errors' codes and then its rows, as in "!235 1,a 2,b".
[[nodiscard]] std::string summary(const DataTable& reply);

}  // namespace cuvee::fakes
