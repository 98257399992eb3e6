#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "broker/catalog/segment_states.h"
#include "broker/catalog/segment_summary.h"
#include "broker/helix/cluster_paths.h"
#include "broker/zookeeper/zookeeper_session.h"

namespace cuvee {

/// The metadata of the segments of chosen tables, kept up by watches as ZkMirror keeps its nodes.
///
/// A refresh rewrites a segment's own znode and no other, and Pinot tells only the brokers that
/// have joined its cluster. So each segment that is followed needs a watch. There may be hundreds
/// of thousands, so this keeps neither their paths nor their bytes, and takes their names from the
/// ideal state in place of a listing.
class SegmentMirror final : private ZkSession::Observer {
 public:
  using Summaries = std::vector<SegmentSummary>;

  /// `changed` is notified when a table has been read, and must outlive this.
  SegmentMirror(ZkSession& session, ClusterPaths paths, Signal& changed);
  SegmentMirror(const SegmentMirror&) = delete;
  SegmentMirror& operator=(const SegmentMirror&) = delete;
  ~SegmentMirror();

  /// Follows these segments of the table from now on, and no others. `current_at` is when the table
  /// was last known to lack the new segments, or `never`. With `is_first_reading`, the mirror is
  /// not whole until they are read.
  void follow(const std::string& table, std::shared_ptr<const SegmentStates> segments,
              Instant current_at, bool is_first_reading);
  void drop(const std::string& table);
  [[nodiscard]] bool follows(std::string_view table) const { return tables_.contains(table); }

  /// The table's summaries, by position among the segments given to follow(). Null for a table that
  /// is not followed.
  [[nodiscard]] std::shared_ptr<const Summaries> summaries(std::string_view table) const;
  /// Says which of the table's znodes is broken or refused. Empty if none is.
  [[nodiscard]] std::string problem(std::string_view table) const;
  /// Whether none of the table's segments awaits a read.
  [[nodiscard]] bool is_settled(std::string_view table) const;
  /// How often a read of the table has found a segment without metadata.
  [[nodiscard]] std::uint64_t absences(std::string_view table) const;

  /// The tables whose summaries or problems have changed since the last call.
  [[nodiscard]] std::set<std::string> take_changes();
  /// The changes taken so far hold all that ZooKeeper had at this time, or had when the session
  /// last got a reply, if that is earlier.
  [[nodiscard]] Instant current_at() const;
  /// Whether every segment that awaited a first reading in this session has had it.
  [[nodiscard]] bool is_whole() const { return unread_ == 0; }

 private:
  struct Slot {
    enum class State : std::uint8_t { settled, queued, reading, reading_too_early };

    Instant stale_since = never;  ///< While unsettled: when it was last known to be current.
    State state = State::settled;
    bool is_unread = false;   ///< Counted in `unread_`.
    bool is_missing = false;  ///< Only `exists` sets a watch on a znode that is missing.
  };
  struct Table {
    std::shared_ptr<const SegmentStates> segments;
    std::vector<Slot> slots;               ///< By position in `segments`.
    std::shared_ptr<Summaries> summaries;  ///< Snapshots share them, so a change copies them.
    StringMap problems;                    ///< By segment.
    std::size_t unsettled = 0;
    std::size_t queued = 0;
    std::size_t cursor = 0;  ///< No slot before this one is queued.
    std::uint64_t absences = 0;
  };
  struct Place {
    Table* table = nullptr;  ///< Null for a path that is not followed.
    std::size_t position = 0;
  };

  void on_event(const ZkEvent& event) override;
  void on_room() override { pump(); }

  [[nodiscard]] Place locate(std::string_view path);
  [[nodiscard]] Instant last_reply() const { return session_.last_reply().value_or(Instant{}); }
  void mark_stale(std::string_view name, Place place, Instant current_at);
  void enqueue(std::string_view name, Place place);
  void set_unread(Slot& slot);
  void settle(Table& table, Slot& slot);
  void pump();
  void read(const std::string& name, Place place);
  void on_reply(const std::string& path, ZkOp op, const ZkReply& reply);
  void store(const std::string& path, Place place, const ZkReply& reply);
  void retry_refused();

  ZkSession& session_;
  ClusterPaths paths_;
  std::string root_;  ///< The parent of the tables' znodes.
  Signal& changed_;
  SegmentSummaryReader reader_;
  NameMap<Table> tables_;
  std::deque<std::string> queue_;  ///< Tables that may have queued slots.
  /// The number of unsettled slots, by their `stale_since`.
  std::map<Instant, std::size_t> stale_times_;
  std::set<std::string> changes_;
  Instant changes_since_ = never;
  std::set<std::string> refused_;  ///< The paths that the server has refused to read.
  std::size_t unread_ = 0;
  std::size_t in_flight_ = 0;
  CallbackAlarm retry_;
  /// Replies can outlive the mirror; they hold this weakly.
  std::shared_ptr<SegmentMirror*> self_ = std::make_shared<SegmentMirror*>(this);
};

}  // namespace cuvee
