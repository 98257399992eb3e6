#pragma once

#include <string>
#include <vector>

#include "broker/catalog/table_records.h"
#include "broker/protocol/cluster_paths.h"

namespace cuvee {

/// Turns a mirror's changes into snapshots. It decodes only what has changed, and holds a table
/// back while a fired watch on one of its records awaits the re-read.
class SnapshotBuilder {
 public:
  /// Sets the mirror's watches. A table that is held back for `hold_max` gets a problem.
  SnapshotBuilder(Runtime& runtime, ZkMirror& mirror, const std::string& cluster,
                  Duration hold_max);

  /// Why the mirror, which must be whole, does not show the cluster; or empty.
  [[nodiscard]] std::string find_obstacle() const;
  /// Says whether draft() has changed. See find_new_segments() for `saw_changes`.
  bool update(bool saw_changes);
  [[nodiscard]] const ClusterSnapshot& draft() const { return draft_; }
  /// Since when the table that has waited longest has been held back, or `never`.
  [[nodiscard]] Instant held_since() const;

 private:
  void absorb(const std::string& path);
  void absorb_table_record(const std::string& path, const ZkNode* node);
  void absorb_segment(const std::string& table, const std::string& path, const ZkNode* node);
  void absorb_schema(const std::string& name, const std::string& path, const ZkNode* node);
  void publish_logical_table(const std::string& name);
  void publish_table(const std::string& name, bool saw_change, bool is_settled);
  [[nodiscard]] bool is_table_settled(const std::string& name) const;
  [[nodiscard]] Loaded<Schema> schema_of(std::string_view name) const;
  TableRecords& hold(const std::string& table);
  template <class Model>
  Loaded<Model> load_alone(const std::string& path, const ZkNode* node);
  void warn(std::string_view problem);

  Runtime& runtime_;
  ZkMirror& mirror_;
  ClusterPaths paths_;
  Duration hold_max_;
  std::vector<std::string> listings_;  ///< The watched parents.
  NameMap<TableRecords> tables_;
  NameMap<Loaded<Schema>> schemas_;
  NameMap<Loaded<LogicalTableConfig>> logical_tables_;
  Instant holding_from_;
  NameMap<Instant> held_;  ///< Tables whose records have changed since they were published.
  bool has_changed_ = false;
  ClusterSnapshot draft_;
};

}  // namespace cuvee
