#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/zookeeper/zookeeper_session.h"

namespace cuvee {

/// A refused read sets no watch, so only asking again can show that it is allowed.
inline constexpr Duration zk_refused_retry_interval = 10s;

struct ZkNode {
  std::string data;
  ZkStat stat;
  /// Not ok if the server refuses to read or list it, as with no_auth. Then nothing is known of
  /// its data or of what lies beneath it, and it is tried again now and then.
  ZkCode failure = ZkCode::ok;
};

/// A copy of chosen parts of the tree, kept up by watches across lost connections and sessions.
/// Until a node has been read again its last state stays. One task follows it:
///
///     while (co_await mirror.wait_for_changes()) {
///       for (const std::string& path : mirror.take_changes()) { ... mirror.find(path) ... }
///     }
class ZkMirror final : private ZkSession::Observer {
 public:
  explicit ZkMirror(ZkSession& session);
  ZkMirror(const ZkMirror&) = delete;
  ZkMirror& operator=(const ZkMirror&) = delete;
  ~ZkMirror();

  /// Mirrors the nodes exactly `depth` levels beneath the path: 0 is the node itself, 1 its
  /// children. The levels above those are listed, and their data is not read. Neither the path nor
  /// its parents need exist. No watched path may lie beneath another; watching one again does
  /// nothing.
  void watch(const std::string& path, int depth);
  /// Forgets a path given to watch(). Its nodes are reported as changed.
  void unwatch(const std::string& path);

  /// Null if the node does not exist, or has not been read yet. Valid until the next `co_await`.
  [[nodiscard]] const ZkNode* find(std::string_view path) const;
  /// Gives the node as find() does, but takes its data away: find() shows none until the node
  /// changes again.
  [[nodiscard]] std::optional<ZkNode> take_node(std::string_view path);
  /// The sorted names of the children that find() knows.
  [[nodiscard]] std::vector<std::string> children(std::string_view path) const;

  /// The paths for which find() has changed since the last call: come, gone or rewritten.
  [[nodiscard]] std::set<std::string> take_changes();
  /// The changes taken so far hold all that ZooKeeper had at this time. Replies alone do not move
  /// it on while a fired watch awaits its re-read.
  [[nodiscard]] Instant current_at() const;
  /// Waits until the mirror is settled and there is news: a change, a new session, or the first
  /// whole read. False if cancelled.
  Task<bool> wait_for_changes();
  /// Notified after every read and every session event, for callers that do not use
  /// wait_for_changes().
  [[nodiscard]] Signal& changed() { return changed_; }

  /// Whether every node has been read at least once in this session.
  [[nodiscard]] bool is_whole() const { return unread_ == 0; }
  /// Whether all has been read in this session, and no fired watch awaits its re-read. The copy is
  /// then the tree as it was at one moment.
  [[nodiscard]] bool is_settled() const { return unsettled_.empty(); }
  /// Whether one path, the nodes beneath it and the listings above it are settled.
  [[nodiscard]] bool is_settled(std::string_view path) const;

 private:
  struct Entry {
    int depth = 0;  ///< A node at depth 0 is read, and any other is listed.
    bool is_root = false;
    std::optional<ZkNode> node;
    std::size_t data_hash = 0;  ///< Tells a change even after take_node().
    bool unread = false;        ///< Counted in `unread_`.
    bool queued = false;
    std::optional<Instant> stale_since;  ///< While unsettled: when it was last known to be current.
    /// Identifies the newest read in flight. Replies to older reads are ignored.
    std::uint64_t ticket = 0;
  };

  void on_event(const ZkEvent& event) override;
  void on_room() override { pump(); }

  Entry& add(const std::string& path, int depth);
  void set_unread(Entry& entry, bool unread);
  void erase_beneath(const std::string& path);
  void erase(const std::string& path);
  void mark_stale(const std::string& path, Entry& entry);
  void set_stale_since(Entry& entry, std::optional<Instant> time);
  void pump();
  void read(const std::string& path, Entry& entry, ZkOp op);
  void on_reply(const std::string& path, Entry& entry, ZkOp op, ZkReply reply);
  void store(const std::string& path, Entry& entry, std::optional<ZkNode> node);
  void adopt_children(const std::string& path, const Entry& parent, std::vector<std::string> names);
  void retry_refused();
  /// The names of the path's children. Each name lasts as long as its entry.
  [[nodiscard]] std::vector<std::string_view> listed_children(std::string_view path) const;

  ZkSession& session_;
  std::map<std::string, Entry, std::less<>> entries_;
  std::deque<std::string> queue_;                 ///< Paths to read; an entry is in it once.
  std::set<std::string, std::less<>> unsettled_;  ///< Queued or in flight.
  std::set<std::string> changes_;
  /// What current_at() was when the first of `changes_` was read.
  Instant changes_since_ = never;
  std::multiset<Instant> stale_times_;  ///< The `stale_since` of every unsettled entry.
  std::set<std::string> refused_;
  /// Nodes that the first reading of this session has yet to reach.
  std::size_t unread_ = 0;
  std::uint64_t last_ticket_ = 0;
  bool news_ = true;
  Signal changed_;
  CallbackAlarm retry_;
  /// Replies can outlive the mirror; they hold this weakly.
  std::shared_ptr<ZkMirror*> self_ = std::make_shared<ZkMirror*>(this);
};

}  // namespace cuvee
