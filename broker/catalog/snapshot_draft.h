#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "broker/catalog/table_records.h"
#include "broker/protocol/cluster_paths.h"

namespace cuvee {

/// One round of changes. It owns its data, so that it can be applied off the loop.
struct CatalogChanges {
  struct Publication {
    std::string table;
    bool saw_change = false;  ///< See find_new_segments().
    bool is_settled = true;   ///< If not, the table gets a problem.
  };

  std::vector<std::pair<std::string, std::optional<ZkNode>>> znodes;  ///< Nothing if it is gone.
  std::vector<Publication> publications;
  Instant now;
};

/// The next snapshot of a cluster, and the records that it is made from. It decodes only what has
/// changed. A table's records reach the snapshot only when that table is published.
class SnapshotDraft {
 public:
  struct Outcome {
    bool has_changed = false;
    std::vector<std::string> problems;  ///< Those that are new, for the log.
  };

  explicit SnapshotDraft(const std::string& cluster)
      : paths_(cluster), snapshot_{.name = cluster} {}

  Outcome apply(const CatalogChanges& changes);
  /// About how many rows' worth of work apply() would be.
  [[nodiscard]] std::size_t effort_of(const CatalogChanges& changes) const;
  /// The tables that this znode is a record of.
  [[nodiscard]] std::vector<std::string> tables_of(const std::string& path) const;
  [[nodiscard]] const ClusterSnapshot& snapshot() const { return snapshot_; }

 private:
  void absorb(const std::string& path, const ZkNode* node);
  void absorb_table_record(const std::string& path, const ZkNode* node);
  void publish_logical_table(const std::string& name);
  void publish_table(const CatalogChanges::Publication& publication, Instant now);
  [[nodiscard]] Loaded<Schema> schema_of(std::string_view name) const;
  template <class Model>
  Loaded<Model> load_alone(const std::string& path, const ZkNode* node);
  void warn(std::string problem);

  ClusterPaths paths_;
  NameMap<TableRecords> tables_;
  NameMap<Loaded<Schema>> schemas_;
  NameMap<Loaded<LogicalTableConfig>> logical_tables_;
  ClusterSnapshot snapshot_;
  Outcome outcome_;
};

}  // namespace cuvee
