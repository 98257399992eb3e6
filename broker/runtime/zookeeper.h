#pragma once

#include <functional>
#include <memory>

namespace cuvee {

class Runtime;
class ZooKeeper;
struct ZkOptions;

using ZooKeeperOpener = std::function<std::unique_ptr<ZooKeeper>(Runtime&, ZkOptions)>;

}  // namespace cuvee
