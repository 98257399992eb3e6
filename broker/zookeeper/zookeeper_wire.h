#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/big_endian.h"
#include "broker/zookeeper/zookeeper.h"

// Encodes and decodes ZooKeeper's client protocol (jute), for clients and servers. Each message is
// the payload of one frame. A decoder returns nothing for bytes that are not such a message.

namespace cuvee {

/// A server drops the connection on a longer frame (jute.maxbuffer).
inline constexpr std::size_t zk_request_size_max = 0xfffff;

/// Operations that are on the wire but not in ZkOp.
namespace zk_op {
inline constexpr ZkOp get_acl{6};
inline constexpr ZkOp ping{11};
inline constexpr ZkOp children_with_stat{12};
inline constexpr ZkOp create_with_stat{15};
inline constexpr ZkOp set_watches{101};
inline constexpr ZkOp close{-11};
}  // namespace zk_op

/// The reserved call numbers (xids).
namespace zk_xid {
inline constexpr std::int32_t event = -1;
inline constexpr std::int32_t ping = -2;
inline constexpr std::int32_t set_watches = -8;
}  // namespace zk_xid

/// The first message in each direction: ZooKeeper's ConnectRequest and ConnectResponse. A client
/// with no session sends id 0, and a server that no longer has the session sends timeout 0.
struct ZkHandshake {
  std::int64_t last_zxid = 0;  ///< Only the client sends this.
  std::int32_t timeout_ms = 0;
  std::int64_t session_id = 0;
  std::string password = std::string(16, '\0');

  bool operator==(const ZkHandshake&) const = default;
};

enum class ZkSide { client, server };

[[nodiscard]] std::string encode_zk_handshake(const ZkHandshake& handshake, ZkSide from);
[[nodiscard]] std::optional<ZkHandshake> decode_zk_handshake(std::string_view bytes, ZkSide from);

/// The watches of one client. The client and its server each keep a copy.
struct ZkWatches {
  using Paths = std::set<std::string, std::less<>>;
  Paths data;
  Paths missing;  ///< The watches set by an `exists` that found no node.
  Paths children;

  /// Sets the watch, if any, that a read with this outcome leaves.
  void add(ZkOp op, const std::string& path, ZkCode code);
  /// Removes the watches that the event fires, and returns whether there were any.
  bool fire(const ZkEvent& event);
  [[nodiscard]] std::size_t size() const { return data.size() + missing.size() + children.size(); }
  bool operator==(const ZkWatches&) const = default;
};

/// A request as a server reads it.
struct ZkCall {
  std::int32_t xid = 0;
  ZkRequest request;
  /// False for an unknown operation, a container or TTL node, or an ACL that is not open to all.
  bool is_supported = true;
  /// For set_watches, the watches that the client had, and the last change that it saw.
  ZkWatches watches;
  std::int64_t last_zxid = 0;
};

/// Encodes a request with its paths under `chroot`. Nodes are created open to all.
[[nodiscard]] std::string encode_zk_request(std::int32_t xid, const ZkRequest& request,
                                            std::string_view chroot = {});
[[nodiscard]] std::string encode_zk_set_watches(const ZkWatches& watches, std::int64_t last_zxid);
[[nodiscard]] std::optional<ZkCall> decode_zk_call(std::string_view bytes);

/// On each new connection the C client sends all its watches in one set_watches, which a server
/// refuses from about 10,000 of them. This cuts it into requests of 128 KB, as Java's client does.
/// It works on the frames as they pass, since that request may be many megabytes long.
class ZkRequestSplitter {
 public:
  /// Takes the next bytes of a client's frames, and writes the frames to send in their place. Says
  /// how many bytes it has used; the rest must be given again with those that follow.
  [[nodiscard]] std::size_t pass(std::string_view input, ByteWriter& out);

 private:
  /// Takes a whole frame, or one field of a long set_watches. Does nothing if the input ends first.
  void pass_one(ByteReader& in, ByteWriter& out);
  void write_piece(ByteWriter& out);

  std::string header_;    ///< The header of the set_watches being split, if there is one.
  std::size_t list_ = 0;  ///< Which of its lists of paths is being read.
  std::optional<std::size_t> paths_left_;  ///< Set once the count of that list has been read.
  std::vector<std::string> paths_;         ///< The paths of the next piece.
  std::size_t piece_size_ = 0;
};

struct ZkReplyHeader {
  std::int32_t xid = 0;
  std::int64_t zxid = 0;
};

[[nodiscard]] std::string encode_zk_reply(ZkReplyHeader header, const ZkRequest& request,
                                          const ZkReply& reply);
[[nodiscard]] std::string encode_zk_event(const ZkEvent& event);
/// Decodes the header of a reply or of an event.
[[nodiscard]] std::optional<ZkReplyHeader> decode_zk_reply_header(std::string_view bytes);
[[nodiscard]] std::optional<ZkReply> decode_zk_reply(std::string_view bytes, ZkOp op);
[[nodiscard]] std::optional<ZkEvent> decode_zk_event(std::string_view bytes);

[[nodiscard]] std::string add_chroot(std::string_view chroot, std::string_view path);
[[nodiscard]] std::string strip_chroot(std::string_view chroot, std::string_view path);

}  // namespace cuvee
