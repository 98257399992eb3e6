#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "broker/catalog/table_records.h"
#include "broker/helix/cluster_paths.h"

namespace cuvee {

/// Paths with their nodes, or with nothing for one that is gone.
using ZnodeChanges = std::vector<std::pair<std::string, std::optional<ZkNode>>>;

struct TablePublication {
  std::string table;
  bool saw_change = false;  ///< See find_new_segments().
  std::shared_ptr<const std::vector<SegmentSummary>> summaries = {};
  std::string problem;  ///< A problem to add to any that the table's records have.
};

/// The next snapshot of a cluster, and the records that it is made from. It decodes only what has
/// changed. A table's records reach the snapshot only when that table is published.
class SnapshotDraft {
 public:
  struct Outcome {
    bool has_changed = false;
    std::vector<std::string> problems;  ///< The problems that are new, for the log.
  };

  explicit SnapshotDraft(const std::string& cluster)
      : paths_(cluster), snapshot_{.name = cluster} {}

  /// Frees each znode's bytes as soon as they are decoded.
  void absorb(ZnodeChanges znodes);
  void publish_table(const TablePublication& publication, Instant now);
  /// The outcome of everything that was done since the last call.
  [[nodiscard]] Outcome take_outcome() { return std::exchange(outcome_, {}); }

  // The cost of absorbing znodes or publishing tables, as an equivalent number of rows.
  [[nodiscard]] static std::size_t effort_of(const ZnodeChanges& znodes);
  [[nodiscard]] std::size_t effort_of(const std::vector<TablePublication>& publications) const;

  /// The table's ideal state as it was last absorbed. Null if it has none.
  [[nodiscard]] std::shared_ptr<const SegmentStates> ideal_state_of(std::string_view table) const;
  /// The number of segments in all ideal states.
  [[nodiscard]] std::size_t segment_count() const { return segment_count_; }
  /// Whether the table's routes depend on its segments' metadata: for a time boundary, for pruning,
  /// or to keep its partitions whole.
  [[nodiscard]] bool needs_metadata(const std::string& table) const;
  /// The tables that this znode is a record of.
  [[nodiscard]] std::vector<std::string> tables_of(const std::string& path) const;
  [[nodiscard]] const ClusterSnapshot& snapshot() const { return snapshot_; }

 private:
  void absorb_znode(const std::string& path, const ZkNode* node);
  void absorb_table_record(const std::string& path, const ZkNode* node);
  void publish_logical_table(const std::string& name);
  void find_boundary_tables();
  [[nodiscard]] Loaded<Schema> schema_of(std::string_view name) const;
  template <class Model>
  Loaded<Model> load_record(const std::string& path, const ZkNode* node);
  void warn(std::string problem);

  ClusterPaths paths_;
  NameMap<TableRecords> tables_;
  std::size_t segment_count_ = 0;
  NameMap<Loaded<Schema>> schemas_;
  NameMap<Loaded<LogicalTableConfig>> logical_tables_;
  ClusterSnapshot snapshot_;
  Outcome outcome_;
};

}  // namespace cuvee
