#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/time.h"
#include "broker/runtime/address.h"

namespace cuvee {

/// A larger frame from a server costs the connection.
inline constexpr std::size_t zk_reply_size_max = std::size_t{256} << 20;

/// ZooKeeper's own numbers; a server may give others.
enum class ZkCode : std::int32_t {
  ok = 0,
  system_error = -1,
  not_tried = -2,        ///< A step of a multi, behind the one that failed.
  connection_loss = -4,  ///< A write may or may not have been made.
  marshalling_error = -5,
  unimplemented = -6,
  timed_out = -7,  ///< A write may or may not have been made.
  bad_arguments = -8,
  no_node = -101,
  no_auth = -102,
  bad_version = -103,
  no_children_for_ephemerals = -108,
  node_exists = -110,
  not_empty = -111,
  session_expired = -112,  ///< A write may or may not have been made.
  cancelled = -116,
};

[[nodiscard]] std::string to_string(ZkCode code);
/// Whether a server gave this code, as opposed to the client giving up on the call.
[[nodiscard]] bool is_from_server(ZkCode code);

struct ZkStat {
  std::int64_t czxid = 0;
  std::int64_t mzxid = 0;
  std::int64_t ctime = 0;
  std::int64_t mtime = 0;
  std::int32_t version = 0;
  std::int32_t cversion = 0;
  std::int32_t aversion = 0;
  std::int64_t ephemeral_owner = 0;
  std::int32_t data_length = 0;
  std::int32_t child_count = 0;
  std::int64_t pzxid = 0;

  bool operator==(const ZkStat&) const = default;
};

/// ZooKeeper's own numbers.
enum class ZkOp : std::int32_t {
  create = 1,
  remove = 2,
  exists = 3,
  get = 4,
  set = 5,
  children = 8,
  sync = 9,
  check = 13,  ///< Only as a step of a multi.
  multi = 14,
};

inline constexpr std::int32_t zk_any_version = -1;

/// For example {.op = ZkOp::set, .path = path, .data = bytes, .version = 3}.
struct ZkRequest {
  ZkOp op = ZkOp::get;
  std::string path;
  std::string data;                       ///< create, set
  std::int32_t version = zk_any_version;  ///< remove, set, check
  bool ephemeral = false;                 ///< create
  bool sequential = false;                ///< create
  bool watch = false;            ///< exists, get, children. Only exists watches a missing node.
  std::vector<ZkRequest> steps;  ///< multi: creates, removes, sets and checks; all or none.
};

struct ZkReply {
  ZkCode code = ZkCode::ok;           ///< For a multi, the code of the step that failed.
  std::string path;                   ///< create
  std::string data;                   ///< get
  ZkStat stat;                        ///< exists, get, set
  std::vector<std::string> children;  ///< Names, in any order.
  std::vector<ZkReply> steps;         ///< multi, if a server answered.

  [[nodiscard]] bool ok() const { return code == ZkCode::ok; }
};

struct ZkEvent {
  /// Watches have ZooKeeper's own numbers.
  enum class Kind : std::int32_t {
    created = 1,
    deleted = 2,
    data_changed = 3,
    children_changed = 4,
    connected = 100,
    disconnected,  ///< The session and its watches may live on.
    expired,       ///< The handle is of no more use.
  };

  Kind kind = Kind::connected;
  std::string path;  ///< The path of the watch that fired.
};

struct ZkAddress {
  std::vector<Address> servers;
  std::string chroot;  ///< Empty, or a path that is put before every other.
};

/// Reads "zk1:2181,zk2:2181/pinot". The port is 2181 where none is given.
[[nodiscard]] Result<ZkAddress> parse_zookeeper_address(std::string_view text);
[[nodiscard]] std::string to_string(const ZkAddress& address);

/// Whether ZooKeeper takes this as a path: absolute, with no empty, "." or ".." part and no control
/// character. The path of a sequential create may end in a slash.
[[nodiscard]] bool is_znode_path(std::string_view path, bool sequential = false);
[[nodiscard]] bool has_valid_paths(const ZkRequest& request);
[[nodiscard]] std::string znode_child(std::string_view parent, std::string_view name);
/// Gives "/a" for "/a/b", and "/" for "/a".
[[nodiscard]] std::string_view znode_parent(std::string_view path);
/// Gives "b" for "/a/b".
[[nodiscard]] std::string_view znode_name(std::string_view path);

struct ZkOptions {
  ZkAddress address;  ///< The servers are tried in order, again and again.
  Duration session_timeout = 30s;
  std::function<void(const ZkEvent&)> on_event;
};

/// A client's handle on ZooKeeper, which has at most one session. It connects, pings, and moves to
/// another server by itself, taking its watches along. It learns of an expiry only from a server.
/// Nodes use ZkSession, which replaces the handle when its session ends.
///
/// Replies come in the order of the calls, and a watch fires before any reply that shows its
/// change. Handlers run on the node's loop, never inside send(); they may send, and must not
/// destroy the handle. Destroying it calls no handler and says no goodbye.
class ZooKeeper {
 public:
  using Handler = std::function<void(ZkReply)>;

  virtual ~ZooKeeper() = default;

  /// The handler is called once. Fails with connection_loss unless the handle is connected.
  virtual void send(ZkRequest request, Handler handler) = 0;
  /// Asks the server, if there is one in reach, to end the session. An `expired` event follows.
  virtual void close() = 0;
  /// The session's id and its negotiated timeout are known from the first `connected` event on.
  [[nodiscard]] virtual std::int64_t session_id() const = 0;
  [[nodiscard]] virtual Duration negotiated_timeout() const = 0;
};

}  // namespace cuvee
