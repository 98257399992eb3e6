#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "broker/base/random.h"
#include "broker/runtime/world.h"
#include "sim/kernel/trace.h"
#include "sim/kernel/wire_tap.h"

namespace cuvee::sim {

/// The name that links give to every peer that is not a node.
inline constexpr std::string_view outside_name = "client";

/// The condition of the network in one direction between two nodes.
struct LinkCondition {
  Duration latency{0};
  Duration jitter{0};                  ///< Up to this much is added to each write.
  std::uint64_t bytes_per_second = 0;  ///< Shared by the pair's connections; 0 is no limit.
  unsigned split_percent = 0;          ///< The chance that a write arrives in two reads.
  bool silent = false;   ///< Bytes are held until the silence ends, as TCP would resend them.
  bool refused = false;  ///< Connections are reset, and new ones refused.
};

/// One direction between two nodes.
struct Path {
  LinkCondition condition;
  Random random;
  Instant busy_until{};  ///< When a throttled path will have sent the chunks that it has begun.
};

class Link;

/// The network between the nodes of one process, in either world. Each node dials and listens
/// through network_of(), which wraps every connection in a Link, so latency and faults apply alike
/// to simulated connections and real sockets. A connection is wrapped at the caller's end, or at
/// the callee's if the caller is not a node.
class Links {
 public:
  using Conditions = std::function<LinkCondition(const std::string& from, const std::string& to)>;

  Links(World& world, Trace& trace, Random random);
  ~Links();

  /// The network as `node` sees it. The result must not outlive this object.
  [[nodiscard]] std::unique_ptr<Network> network_of(std::string node);
  /// Says which node an address stands for. Listening does that too, but a node may be dialled
  /// before it first starts, and a real cluster's nodes never listen here.
  void name_address(const Address& address, std::string node);
  /// Names the node at a dialled address that has no name yet, or gives an empty string.
  using Namer = std::function<std::string(const std::string& caller, const Address& address)>;
  void set_namer(Namer namer) { namer_ = std::move(namer); }
  /// From now on nodes listen on this host, such as 0.0.0.0, whatever host they are dialled by.
  void listen_on(std::string host) { listen_host_ = std::move(host); }
  /// Applies the conditions at once, to open connections too. Call it again whenever the function's
  /// results change.
  void set_conditions(Conditions conditions);
  /// The tap must outlive this object, or be removed by passing null.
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
  TransportPtr wrap_in_link(TransportPtr transport, Connection connection, Direction near);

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
  /// The node that dialled from each source address, until the callee has accepted.
  std::map<Address, std::string> callers_;
  std::map<Address, Port*> ports_;
  std::map<std::uint64_t, Dial*> dials_;
  std::map<std::uint64_t, std::unique_ptr<Link>> links_;
};

}  // namespace cuvee::sim
