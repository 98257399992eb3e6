#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace cuvee {

/// Which of its own cluster's tables a broker serves. A controller names a broker to clients both
/// by its tags and by brokerResource, and the two differ for a while after a retagging. So the
/// broker serves a table that either of them gives it.
struct BrokerAssignment {
  std::vector<std::string> tags;
  /// The tables that brokerResource gives the broker: logical ones, and physical ones with their
  /// types.
  std::set<std::string, std::less<>> tables = {};
  /// The tags in the broker's own config, and every tag that it has had since it started.
  std::set<std::string> former_tags = {};
};

}  // namespace cuvee
