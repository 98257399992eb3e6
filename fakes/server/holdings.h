#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "broker/protocol/resource_state.h"
#include "broker/protocol/segment_metadata.h"
#include "fakes/server/execution.h"
#include "fakes/server/server.h"

namespace cuvee::fakes {

/// What the cluster wants of one replica.
struct Assignment {
  ReplicaState state = ReplicaState::offline;
  std::optional<SegmentMetadata> metadata;  ///< Absent if missing or unreadable.
  /// Tells a segment from an earlier one of the same name that was deleted.
  std::int64_t incarnation = 0;
};

/// The segments that a server holds. It brings them into line with its assignments: from disk at
/// once, or by a download, which it repeats until it succeeds.
class Holdings {
 public:
  /// `on_change` is called whenever a state or is_starting() may have changed.
  Holdings(Runtime& runtime, std::shared_ptr<ServerDisk> disk,
           std::shared_ptr<const ServerKnobs> knobs, std::function<void()> on_change);

  /// No assignment takes the replica away: its rows then linger for a minute.
  void assign(const SegmentKey& key, std::optional<Assignment> assignment);
  /// Starts the work that the assignments call for. Call it after each round of them.
  void apply();
  /// By the table's name without its type. Null forgets it.
  void set_schema(const std::string& name, std::shared_ptr<const Schema> schema);
  /// By the name with its type. The last one stays, for the segments that linger.
  void set_config(const std::string& table, std::shared_ptr<const TableConfig> config);
  Status drift(const SegmentKey& key, std::shared_ptr<const std::string> blob);

  /// Until it has had its first assignments, and has loaded those that were on disk.
  [[nodiscard]] bool is_starting() const { return is_starting_; }
  /// By table and segment: all the states of each table in which one may have changed since the
  /// last call.
  [[nodiscard]] NameMap<NameMap<ReplicaState>> take_changed_states();
  /// The knobs can change any state.
  void note_knobs();
  /// Nothing unless it serves the segment.
  [[nodiscard]] std::optional<std::int64_t> served_crc(const SegmentKey& key) const;

  [[nodiscard]] bool has_table(const std::string& table) const;
  /// For a request: lingering segments too, and none in ERROR.
  [[nodiscard]] std::optional<NamedSegment> find(const SegmentKey& key) const;
  /// All that it serves of an upsert or dedup table, and nothing of another.
  [[nodiscard]] std::vector<NamedSegment> keyed_segments(const std::string& table) const;
  /// Whether it was downloaded so lately that an upsert table's requests read it unasked, in case
  /// their broker has not heard of it.
  [[nodiscard]] bool is_newly_added(const SegmentKey& key) const;
  /// Null if it has none.
  [[nodiscard]] std::shared_ptr<const Schema> schema_of(const std::string& table) const;

 private:
  enum class Loading : std::uint8_t { no, from_disk, by_download };

  struct Replica {
    std::optional<Assignment> assignment;
    StoredSegmentPtr stored;
    std::int64_t crc = 0;
    std::int64_t pushed_ms = 0;
    std::vector<std::string> partition_ids;
    std::optional<Instant> added;  ///< Unless it came from disk.
    Loading loading = Loading::no;
    int failures = 0;
    /// When to try a load again, or to let go of a lingering copy.
    Instant due = {};

    [[nodiscard]] bool is_wanted() const { return assignment && is_serving(assignment->state); }
    [[nodiscard]] std::optional<std::int64_t> wanted_crc() const;
  };

  Task<> tend();
  /// Gives when to look again.
  Instant start_due_work();
  void note_change(const SegmentKey& key);
  void start_load(const SegmentKey& key, Replica& replica);
  Task<> load(SegmentKey key, SegmentMetadata metadata, std::shared_ptr<const std::string> blob);
  Task<Result<std::shared_ptr<const std::string>>> download(SegmentMetadata metadata);
  void note_failure(const SegmentKey& key, Replica& replica, std::string_view cause);
  void unload(const SegmentKey& key, Replica& replica);
  [[nodiscard]] ReplicaState state_of(const SegmentKey& key, const Replica& replica) const;
  [[nodiscard]] bool is_held_offline(const SegmentKey& key) const;

  Runtime& runtime_;
  std::shared_ptr<ServerDisk> disk_;
  std::shared_ptr<const ServerKnobs> knobs_;
  std::function<void()> on_change_;
  Random random_;
  std::shared_ptr<Database> database_ = std::make_shared<Database>();
  std::map<SegmentKey, Replica> replicas_;
  std::set<SegmentKey> untended_;  ///< The replicas that may have work to start.
  std::set<std::string> changed_tables_;
  NameMap<std::shared_ptr<const Schema>> schemas_;
  NameMap<std::shared_ptr<const TableConfig>> configs_;
  bool is_starting_ = true;
  std::size_t disk_loads_ = 0;
  std::size_t downloads_ = 0;
  Signal work_;
  Scope tasks_;
};

}  // namespace cuvee::fakes
