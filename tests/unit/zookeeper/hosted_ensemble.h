#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <string>

#include "fakes/zookeeper/ensemble.h"
#include "sim/kernel/testbed.h"

namespace cuvee {

/// A running fake ensemble on the nodes "zk0", "zk1" and so on.
struct HostedEnsemble : fakes::ZooKeeperEnsemble {
  HostedEnsemble(sim::Testbed& testbed, std::size_t size) : ZooKeeperEnsemble(size), bed(testbed) {
    for (std::size_t index = 0; index < size; ++index) {
      const Address server{fmt::format("zk{}", index), 2181};
      address.servers.push_back(server);
      const auto factory = [ensemble = ZooKeeperEnsemble(*this), index, server](Runtime& runtime) {
        return ensemble.make_member(runtime, index, server);
      };
      EXPECT_TRUE(bed.add_node(server.host, factory).start());
    }
    set_silent(false);
  }

  sim::Node& member(std::size_t index) { return *bed.find_node(address.servers[index].host); }
  void write(const std::string& path, std::string data) { EXPECT_TRUE(put(path, std::move(data))); }
  /// Of every link, each of which otherwise takes 10 ms.
  void set_silent(bool silent) {
    bed.links().set_conditions([silent](const std::string&, const std::string&) {
      return sim::LinkCondition{.latency = 10ms, .silent = silent};
    });
  }

  sim::Testbed& bed;
  ZkAddress address;
};

}  // namespace cuvee
