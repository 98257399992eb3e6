#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuvee {

/// The one resource among the ideal states and external views that maps tables to brokers.
inline constexpr std::string_view broker_resource = "brokerResource";

/// Where one cluster keeps its records in ZooKeeper. A call without a name gives the parent znode.
/// `table` is a name with its type, and `name` is one without.
class ClusterPaths {
 public:
  explicit ClusterPaths(std::string cluster) : cluster_(std::move(cluster)) {}

  [[nodiscard]] const std::string& cluster() const { return cluster_; }
  [[nodiscard]] std::string root() const { return "/" + cluster_; }
  [[nodiscard]] std::string cluster_config() const { return at("CONFIGS/CLUSTER", cluster_); }
  [[nodiscard]] std::string ideal_state(std::string_view resource = {}) const {
    return at("IDEALSTATES", resource);
  }
  [[nodiscard]] std::string external_view(std::string_view resource = {}) const {
    return at("EXTERNALVIEW", resource);
  }
  [[nodiscard]] std::string live_instance(std::string_view id = {}) const {
    return at("LIVEINSTANCES", id);
  }
  [[nodiscard]] std::string instance_config(std::string_view id = {}) const {
    return at("CONFIGS/PARTICIPANT", id);
  }
  [[nodiscard]] std::string instance(std::string_view id = {}) const { return at("INSTANCES", id); }
  [[nodiscard]] std::string messages(std::string_view id) const {
    return at("INSTANCES", id, "MESSAGES");
  }
  [[nodiscard]] std::string current_state(std::string_view id, std::string_view session = {},
                                          std::string_view resource = {}) const {
    return at("INSTANCES", id, "CURRENTSTATES", session, resource);
  }
  [[nodiscard]] std::string table_config(std::string_view table = {}) const {
    return at("PROPERTYSTORE/CONFIGS/TABLE", table);
  }
  [[nodiscard]] std::string schema(std::string_view name = {}) const {
    return at("PROPERTYSTORE/SCHEMAS", name);
  }
  [[nodiscard]] std::string logical_table(std::string_view name = {}) const {
    return at("PROPERTYSTORE/LOGICAL/TABLE", name);
  }
  [[nodiscard]] std::string database_config(std::string_view database = {}) const {
    return at("PROPERTYSTORE/CONFIGS/DATABASE", database);
  }
  [[nodiscard]] std::string segment(std::string_view table = {},
                                    std::string_view segment = {}) const {
    return at("PROPERTYSTORE/SEGMENTS", table, segment);
  }
  [[nodiscard]] std::string lineage(std::string_view table = {}) const {
    return at("PROPERTYSTORE/SEGMENT_LINEAGE", table);
  }

  /// Joins the parts into a path under the cluster's root. Empty parts are left out.
  template <class... Parts>
  [[nodiscard]] std::string at(const Parts&... parts) const {
    std::string path = root();
    for (const std::string_view part : {std::string_view(parts)...}) {
      if (!part.empty()) {
        path.append("/").append(part);
      }
    }
    return path;
  }

  /// The empty znodes that Helix requires of a participant, parents first.
  [[nodiscard]] std::vector<std::string> instance_skeleton(std::string_view id) const;

 private:
  std::string cluster_;
};

}  // namespace cuvee
