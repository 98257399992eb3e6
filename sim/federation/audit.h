#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "sim/check/checker.h"
#include "sim/federation/federation.h"
#include "sim/kernel/wire_tap.h"

namespace cuvee::sim {

/// Connects a Checker to a simulated federation. It listens to the trace, the faults, ZooKeeper's
/// commits and the brokers' connections, and passes them on in the checker's own terms, so that the
/// checker depends on nothing that it judges. The Runner tells the checker of queries and answers.
class Audit final : private WireTap {
 public:
  /// Create it before the federation starts. The federation must outlive it.
  Audit(Federation& federation, const Scenario& scenario);
  Audit(const Audit&) = delete;
  Audit& operator=(const Audit&) = delete;
  ~Audit() override;

  [[nodiscard]] Checker& checker() { return checker_; }

 private:
  struct Tapped {
    enum class Kind { other, queries, calls, zookeeper };
    Kind kind = Kind::other;
    std::string_view cluster;  ///< The callee's cluster.
  };

  void on_sent(const Connection& connection, Direction direction, std::string_view bytes) override;
  void on_delivered(const Connection& connection, Direction direction,
                    std::string_view bytes) override;
  void on_closed(const Connection& connection) override { tapped_.erase(connection.id); }

  const Tapped& tapped(const Connection& connection);
  void on_znode(const FakeCluster& cluster, std::string_view path, const std::string* data);
  void on_faults();

  Federation& federation_;
  Checker checker_;
  Trace::Subscription subscription_;
  std::map<std::uint64_t, Tapped> tapped_;
};

}  // namespace cuvee::sim
