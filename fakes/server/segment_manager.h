#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "broker/helix/resource_state.h"
#include "broker/helix/segment_metadata.h"
#include "fakes/server/query/execution.h"
#include "fakes/server/server.h"

namespace cuvee::fakes {

/// The state and the version that the cluster wants one replica to have.
struct ReplicaTarget {
  ReplicaState state = ReplicaState::offline;
  std::optional<SegmentMetadata> metadata;  ///< Absent if missing or unreadable.
  /// Tells a segment from an earlier one of the same name that was deleted.
  std::int64_t incarnation = 0;
};

/// Holds a server's segments, and brings them into line with what the cluster assigns to it. It
/// loads a segment from disk at once, or downloads it and retries until that succeeds. Membership
/// gives it the assignments, and QueryPort takes the segments of each request from it.
class SegmentManager {
 public:
  /// `on_change` is called whenever a state or is_starting() may have changed.
  SegmentManager(Runtime& runtime, std::shared_ptr<ServerDisk> disk,
                 std::shared_ptr<const ServerKnobs> knobs, std::function<void()> on_change);

  /// Sets what the cluster wants of a replica. An empty assignment drops the replica, whose rows
  /// then linger for a minute.
  void assign(const SegmentKey& key, std::optional<ReplicaTarget> assignment);
  /// Starts the work that the assignments call for. Call it after each round of assign().
  void apply();
  /// Sets the schema of the table with the raw name `name`. A null schema forgets it.
  void set_schema(const std::string& name, std::shared_ptr<const Schema> schema);
  /// Sets the config of `table`, a name with its type. The last config stays, for the segments that
  /// linger.
  void set_config(const std::string& table, std::shared_ptr<const TableConfig> config);
  Status drift(const SegmentKey& key, std::shared_ptr<const std::string> blob);

  /// True until the first assignments have come, and the segments that were on disk are loaded.
  [[nodiscard]] bool is_starting() const { return is_starting_; }
  /// Returns all replica states, by table and segment, of each table in which a state may have
  /// changed since the last call.
  [[nodiscard]] NameMap<NameMap<ReplicaState>> take_changed_states();
  /// Call this after a change to the knobs, which can change any replica's state.
  void note_knobs();
  /// The CRC of the segment, or nothing unless the server serves it.
  [[nodiscard]] std::optional<std::int64_t> served_crc(const SegmentKey& key) const;

  [[nodiscard]] bool has_table(const std::string& table) const;
  /// Finds a segment for a request. Lingering segments are found, and segments in ERROR are not.
  [[nodiscard]] std::optional<NamedSegment> find(const SegmentKey& key) const;
  /// All served segments of an upsert or dedup table. It is empty for any other table.
  [[nodiscard]] std::vector<NamedSegment> keyed_segments(const std::string& table) const;
  /// Whether the segment was downloaded so lately that requests on an upsert table read it without
  /// naming it, in case their broker has not heard of it.
  [[nodiscard]] bool is_newly_added(const SegmentKey& key) const;
  /// Returns null if the table's schema is not known.
  [[nodiscard]] std::shared_ptr<const Schema> schema_of(const std::string& table) const;

 private:
  enum class Loading : std::uint8_t { no, from_disk, by_download };

  struct Replica {
    std::optional<ReplicaTarget> assignment;
    StoredSegmentPtr stored;
    std::int64_t crc = 0;
    std::int64_t copy_crc = 0;  ///< The checksum of `stored`, which is `crc` unless it has drifted.
    std::int64_t pushed_ms = 0;
    std::vector<std::string> partition_ids;
    std::optional<Instant> added;  ///< When it was downloaded. Empty if it came from disk.
    Loading loading = Loading::no;
    int failures = 0;
    /// When to try a load again, or to let go of a lingering copy.
    Instant due = {};

    [[nodiscard]] bool is_wanted() const { return assignment && is_serving(assignment->state); }
    [[nodiscard]] std::optional<std::int64_t> wanted_crc() const;
  };

  Task<> reconcile();
  /// Starts the loads and unloads that are due, and returns when to look again.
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
  std::shared_ptr<ChunkStore> store_ = std::make_shared<ChunkStore>();
  std::map<SegmentKey, Replica> replicas_;
  std::set<SegmentKey> to_reconcile_;  ///< The replicas that may have work to start.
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
