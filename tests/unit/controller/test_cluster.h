#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "broker/base/json.h"
#include "broker/helix/cluster_paths.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/segment_metadata.h"
#include "broker/http/http.h"
#include "fakes/controller/seed.h"
#include "fakes/zookeeper/ensemble.h"
#include "sim/kernel/simulation.h"

namespace cuvee::fakes {

inline const std::string table_t = "t_OFFLINE";

/// A simulated cluster "east", with the nodes zk, controller, broker, and server1 onwards. The
/// broker only registers, and answers each request with a JSON account of it.
class TestCluster {
 public:
  /// Starts every node and waits until all are ready. With no tables, ZooKeeper starts empty.
  explicit TestCluster(int servers, std::vector<DeclaredTable> tables = {}, std::uint64_t seed = 1);

  /// A table of one INT column, `id`, with a row in each segment.
  [[nodiscard]] static DeclaredTable table(const std::string& name, int segments, int replicas);
  [[nodiscard]] static std::string server_id(int number);

  /// To the controller. No response at all is status 0.
  Task<HttpResponse> send(HttpRequest request);
  HttpResponse call(std::string method, std::string target, std::string body = {});
  /// A segment with these ids, for a table made by table().
  [[nodiscard]] static HttpRequest upload_request(const std::string& table,
                                                  const std::string& segment,
                                                  std::vector<std::int64_t> ids);
  HttpResponse upload(const std::string& table, const std::string& segment,
                      std::vector<std::int64_t> ids);

  [[nodiscard]] sim::Node& node(const std::string& name) { return *sim.find_node(name); }
  void start(const std::string& name);
  /// Straight from ZooKeeper's tree; empty if there is none.
  [[nodiscard]] ResourceState ideal(const std::string& resource) const;
  [[nodiscard]] ResourceState view(const std::string& resource) const;
  /// Whether, within the limit, no replica is left to move and the view equals the ideal state.
  bool converges(const std::string& table, Duration limit = 5s);

  ClusterPaths paths{"east"};
  ZooKeeperEnsemble zookeeper;
  std::shared_ptr<ControllerDisk> disk = std::make_shared<ControllerDisk>();
  sim::Simulation sim;
};

[[nodiscard]] Replicas online_on(std::initializer_list<int> servers);
[[nodiscard]] SegmentMetadata metadata_of(const TestCluster& cluster, const std::string& table,
                                          const std::string& segment);
[[nodiscard]] Json json_of(const HttpResponse& response);

}  // namespace cuvee::fakes
