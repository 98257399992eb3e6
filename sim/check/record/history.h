#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/helix/logical_table.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/segment_metadata.h"
#include "fakes/rows/segment.h"
#include "sim/check/record/facts.h"
#include "sim/check/record/rate_history.h"
#include "sim/check/record/replica_history.h"
#include "sim/check/record/timeline.h"

namespace cuvee::sim::check {

/// The status, at one moment, of a segment that a query may read.
struct SegmentStatus {
  /// The segment has rows, and has been online or has no server that will load it. An answer
  /// without it is incomplete.
  bool counts = false;
  /// Set while a segment that was added during the run is offline again: a broker that was behind
  /// may have missed its time online.
  struct Downtime {
    Instant added;
    Instant began;
    Duration longest_online;
    bool operator==(const Downtime&) const = default;
  };
  std::optional<Downtime> downtime;
  std::optional<std::int64_t> start_time_ms;
  std::optional<std::int64_t> end_time_ms;
  std::size_t replicas = 1;  ///< How many the ideal state wants online; at least one.

  bool operator==(const SegmentStatus&) const = default;
};

/// One table of one cluster at one moment.
struct TableMoment {
  bool exists = false;
  bool enabled = true;
  bool pushed_hourly = false;
  std::optional<std::int64_t> boundary_ms;  ///< If it is set by hand.
  QueryConfig query;
  std::string broker_tenant;
  NameMap<SegmentStatus> segments;  ///< Segments that lineage hides are left out.

  bool operator==(const TableMoment&) const = default;
};

/// A version of a segment's rows.
class StoredCopy {
 public:
  StoredCopy(SegmentCopy copy, Instant stored) : since(stored), copy_(std::move(copy)) {}

  [[nodiscard]] const SegmentCopy& facts() const { return copy_; }
  /// Null if the blob is damaged.
  [[nodiscard]] const Segment* content() const;
  [[nodiscard]] std::int64_t crc() const;

  Instant since;
  Instant superseded = never;

 private:
  SegmentCopy copy_;
  mutable std::optional<Result<Segment>> content_;
  mutable std::optional<std::int64_t> crc_;
};

/// A cluster's servers as they are now, by id.
struct ServerStatus {
  std::set<std::string, std::less<>> live;
  std::set<std::string, std::less<>> disabled;
};

/// All that has been true of one table in one cluster. A record that cannot be read changes
/// nothing: the truth stays what it was.
class TableHistory {
 public:
  using Replacements = std::set<std::pair<std::string, std::string>>;

  /// `servers` belong to the table's cluster, which calls on_servers_changed() after changing them.
  explicit TableHistory(std::shared_ptr<const ServerStatus> servers)
      : servers_(std::move(servers)) {}

  void on_servers_changed(Instant now);
  void set_config(std::optional<TableConfig> config, Instant now);
  void set_ideal_state(std::optional<ResourceState> state, Instant now);
  void set_external_view(std::optional<ResourceState> state, Instant now);
  void set_lineage(std::optional<Lineage> lineage, Instant now);
  void set_metadata(const std::string& segment, std::optional<SegmentMetadata> metadata,
                    Instant now);
  void add_copy(SegmentCopy copy, Instant now);
  /// Makes the first moment from everything that was set with the time `always`.
  void begin();

  [[nodiscard]] const Timeline<TableMoment>& moments() const { return moments_; }
  [[nodiscard]] const ReplicaHistory& replicas() const { return replicas_; }
  /// The table's last config, even after its deletion. Null if it never had one.
  [[nodiscard]] const TableConfig* config() const { return config_ ? &*config_ : nullptr; }
  /// The segment's push time, as its metadata last said. 0 if it never had any.
  [[nodiscard]] std::int64_t pushed_ms(std::string_view segment) const {
    const auto found = push_times_.find(segment);
    return found == push_times_.end() ? 0 : found->second;
  }
  /// The versions of the segment's rows, oldest first. Adding a version moves them.
  [[nodiscard]] const std::vector<StoredCopy>& copies(std::string_view segment) const;
  /// Each segment that lineage has ever named as a replacement, with each that it replaces.
  [[nodiscard]] const Replacements& replacements() const { return replacements_; }

 private:
  struct Life {
    Instant added;
    std::optional<Instant> online_since;
    std::optional<Instant> offline_since;
    Duration longest_online{};
  };

  void follow_lives(Instant now);
  [[nodiscard]] bool will_be_loaded(const std::string& segment, const Replicas& replicas) const;
  [[nodiscard]] TableMoment present() const;
  void record(Instant now);

  std::shared_ptr<const ServerStatus> servers_;
  std::optional<TableConfig> config_;
  bool has_config_ = false;
  std::optional<ResourceState> ideal_state_;
  std::optional<ResourceState> external_view_;
  std::optional<Lineage> lineage_;
  NameMap<SegmentMetadata> metadata_;
  Instant last_metadata_change_ = always;
  std::size_t deletions_ = 0;  ///< How many metadata records were deleted in a row at that instant.
  NameMap<std::int64_t> push_times_;
  NameMap<Life> lives_;
  NameMap<std::vector<StoredCopy>> copies_;
  Replacements replacements_;
  Timeline<TableMoment> moments_;
  ReplicaHistory replicas_;
};

/// Keeps the spellings of one name side by side. AnyCase finds the first of them.
struct SpellingOrder {
  using is_transparent = void;
  struct AnyCase {
    std::string_view name;
  };

  bool operator()(std::string_view left, std::string_view right) const;
  bool operator()(std::string_view left, AnyCase right) const;
};

template <class T>
using SpeltMap = std::map<std::string, T, SpellingOrder>;

struct ClusterHistory {
  SpeltMap<TableHistory> tables;  ///< By name with database and type.
  SpeltMap<Timeline<std::optional<LogicalTableConfig>>> logical_tables;
  NameMap<Timeline<std::optional<Schema>>> schemas;
  /// The tables, without their types, that a planted record belongs to. "" stands for all.
  std::set<std::string, std::less<>> tampered;
  std::shared_ptr<ServerStatus> servers = std::make_shared<ServerStatus>();
  NameMap<Timeline<InstanceStatus>> instances;  ///< By id.
  ReplicaHistory brokers;  ///< The brokers that the ideal state brokerResource lists, by table.
  RateHistory rates;

  /// `now` is `always` for what the cluster starts with.
  void on_znode(std::string_view path, const std::string* data, Instant now);
  void on_planted(std::string_view path);
  /// Gives the table's history, and begins one if there is none.
  [[nodiscard]] TableHistory& table(const std::string& name);
};

/// The history of each cluster, by its name.
using History = NameMap<ClusterHistory>;

}  // namespace cuvee::sim::check
