#include "broker/helix/cluster_paths.h"

namespace cuvee {

std::vector<std::string> ClusterPaths::instance_skeleton(std::string_view id) const {
  std::vector<std::string> paths{instance(id)};
  for (const char* child : {"CURRENTSTATES", "CUSTOMIZEDSTATES", "ERRORS", "HISTORY", "MESSAGES",
                            "STATUSUPDATES", "TASKCURRENTSTATES"}) {
    paths.push_back(at("INSTANCES", id, child));
  }
  return paths;
}

}  // namespace cuvee
