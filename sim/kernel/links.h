#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/runtime/random.h"
#include "broker/runtime/world.h"
#include "sim/kernel/trace.h"
#include "sim/kernel/wire_tap.h"

namespace cuvee::sim {

/// The name of everything that is not a node.
inline constexpr std::string_view outside_name = "client";

/// How bytes fare from one node to another, one way.
struct LinkCondition {
  Duration latency{0};
  Duration jitter{0};                  ///< Up to this much is added to each write.
  std::uint64_t bytes_per_second = 0;  ///< Shared by the pair's connections; 0 is no limit.
  unsigned split_percent = 0;          ///< The chance that a write arrives in two reads.
  bool silent = false;                 ///< Bytes are held until it ends, as TCP would resend them.
  bool refused = false;                ///< Connections are reset, and new ones refused.
};

/// One direction between two nodes.
struct Path {
  LinkCondition condition;
  Random random;
  Instant busy_until{};  ///< When a throttled path has sent the pieces whose turn has come.
};

class Link;

/// Puts every connection of the nodes in a process under link conditions, in either world. A
/// connection is governed at its caller's end, or at the callee's if the caller is outside.
class Links {
 public:
  using Conditions = std::function<LinkCondition(const std::string& from, const std::string& to)>;

  Links(World& world, Trace& trace, Random random);
  ~Links();

  /// The network as that node sees it. It must not outlive this.
  [[nodiscard]] std::unique_ptr<Network> network_of(std::string node);
  /// Says which node an address stands for. Listening does that too, but a node may be dialled
  /// before it first starts, and a real cluster's nodes never listen here.
  void name_address(const Address& address, std::string node);
  /// Asked about each dial to an address that has no name. It gives one, or an empty string.
  using Namer = std::function<std::string(const std::string& caller, const Address& address)>;
  void set_namer(Namer namer) { namer_ = std::move(namer); }
  /// From now on nodes listen on this host, such as 0.0.0.0, whatever host they are dialled by.
  void listen_on(std::string host) { listen_host_ = std::move(host); }
  /// In force at once, on open connections too. Call it again whenever the answers change.
  void set_conditions(Conditions conditions);
  /// The tap must outlive this, or be taken off with null.
  void set_tap(WireTap* tap) { tap_ = tap; }

  /// Connections that an end still holds, or that have bytes on their way.
  [[nodiscard]] std::vector<Connection> open_connections() const;

 private:
  friend class Link;
  class NodeNetwork;
  class Dial;
  class Port;

  Path& path(const std::string& from, const std::string& to);
  [[nodiscard]] std::string node_at(const std::string& caller, const Address& address) const;
  /// Gives the node's end of the connection. `near` is the direction in which that node sends.
  TransportPtr govern(TransportPtr transport, Connection connection, Direction near);

  World& world_;
  Trace& trace_;
  Random random_;
  EventLoop loop_;
  Conditions conditions_;
  Namer namer_;
  std::optional<std::string> listen_host_;
  WireTap* tap_ = nullptr;
  std::uint64_t last_id_ = 0;
  std::map<Address, std::string> nodes_;
  std::map<std::pair<std::string, std::string>, Path> paths_;
  /// Who dialled from a source address, until the callee has accepted.
  std::map<Address, std::string> callers_;
  std::map<Address, Port*> ports_;
  std::map<std::uint64_t, Dial*> dials_;
  std::map<std::uint64_t, std::unique_ptr<Link>> links_;
};

}  // namespace cuvee::sim
