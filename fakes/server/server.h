#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/runtime/address.h"
#include "broker/runtime/program.h"
#include "broker/runtime/runtime.h"
#include "fakes/server/request_fault.h"

namespace cuvee::fakes {

struct ServerSettings {
  std::string cluster;  ///< The Helix cluster's name, which is the root of its znodes.
  std::vector<Address> zookeepers;
  /// Where the server takes queries. Its id is Server_<host>_<port>, and its $hostName is the
  /// runtime's name.
  Address address;
  std::uint16_t admin_port = 8097;
  /// Pinot's properties. The server reads pinot.server.enable.query.cancellation, user.timezone,
  /// the timeout and the limits on groups under pinot.server.query.executor, and
  /// pinot.zk.client.session.timeout.ms.
  std::map<std::string, std::string> config = {};
};

/// A table's name with its type, such as shop.sales_OFFLINE, and a segment's name.
struct SegmentKey {
  std::string table;
  std::string segment;

  auto operator<=>(const SegmentKey&) const = default;
};

/// The segment copies that survive a crash. A server that starts loads from here, with no download
/// and no delay, each segment that the ideal state gives it and whose CRC is that of the segment's
/// metadata.
struct ServerDisk {
  struct Copy {
    std::shared_ptr<const std::string> blob;  ///< See encode_segment.
    std::int64_t crc = 0;  ///< The CRC that the server believes the copy has, even after a drift.
  };

  std::map<SegmentKey, Copy> segments;

  /// Stores a segment on the disk of a server that is not running.
  void put(SegmentKey key, std::shared_ptr<const std::string> blob);
};

/// The faults that are set on a server. The harness owns them, so they outlast a restart.
struct ServerKnobs {
  /// The server reads these at each request.
  std::vector<RequestFault> request_faults;
  /// Replicas held in ERROR; an empty segment name means the whole table. After a change, call
  /// Server::knobs_changed if the server runs.
  std::set<SegmentKey> offline;
};

/// A fake Pinot server: a Helix participant that loads the segments that it is given, and runs
/// single-stage requests over them.
class Server : public Program {
 public:
  /// The CRC of a segment that the server serves and reports as ONLINE. A segment that only lingers
  /// has none.
  [[nodiscard]] virtual std::optional<std::int64_t> served_crc(const SegmentKey& key) const = 0;
  /// The requests that the server has read and not yet answered, each as <brokerId>_<requestId>.
  [[nodiscard]] virtual std::vector<std::string> running_requests() const = 0;

  virtual void knobs_changed() = 0;
  /// Changes this server's copy of a segment, on disk too, and tells nobody. It lasts until the
  /// segment is refreshed. Fails if the server has no such segment, or the blob is damaged.
  virtual Status drift(const SegmentKey& key, std::shared_ptr<const std::string> blob) = 0;
};

/// Makes a server. It marks `server.request` when it begins a request, `server.reply` when the
/// request has ended, and `server.cancel` when a cancel stops it, each with the detail
/// <brokerId>_<requestId>. It marks `server.load` and `server.drop` with "<table> <segment>".
[[nodiscard]] std::unique_ptr<Server> make_server(Runtime& runtime, ServerSettings settings,
                                                  std::shared_ptr<ServerDisk> disk,
                                                  std::shared_ptr<ServerKnobs> knobs);

}  // namespace cuvee::fakes
