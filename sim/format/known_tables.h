#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "broker/protocol/shared_map.h"
#include "sim/format/scenario.h"
#include "sim/format/segment_names.h"

namespace cuvee::sim {

/// The tables that a scenario has declared, or has made by its steps so far. It lets a misspelt
/// name be found, and rows be typed, before anything runs. A copy is cheap, however many they are.
class KnownTables {
 public:
  explicit KnownTables(const Scenario& scenario);

  /// Takes note of the schema, table or segment that a request to that cluster's controller makes.
  void learn(const std::string& cluster, const HttpStep& request);
  void learn(const LoadStep& load);
  /// Likewise of a znode of the running cluster.
  void learn(const std::string& cluster, std::string_view path, const std::string& data);

  /// The name with its type. Without one, it means the offline table if there is one.
  [[nodiscard]] Result<std::string> find(const std::string& cluster, std::string_view name) const;
  [[nodiscard]] Result<Schema> schema_of(const std::string& cluster, std::string_view table) const;
  /// `table` is as find() gave it.
  [[nodiscard]] TableConfig table_config(const std::string& cluster,
                                         const std::string& table) const;
  /// `table` may lack its type.
  [[nodiscard]] Status check_segment(const std::string& cluster, std::string_view table,
                                     const std::string& segment) const;
  /// Whether it is a physical or a logical table anywhere.
  [[nodiscard]] Status check_anywhere(std::string_view name) const;

 private:
  struct Cluster {
    /// Without a type, a name means the offline table and the realtime one, in that order.
    [[nodiscard]] std::vector<std::string> meant_by(std::string_view name) const;
    /// Takes note of the table if it is new.
    SegmentNames& segments_of(const std::string& table);
    void add_table(const std::string& table, TableConfig config);

    SharedMap<SegmentNames> segments;  ///< By table.
    SharedMap<Schema> schemas;
    SharedMap<TableConfig> configs;
    bool names_own_segments = false;  ///< A request made a segment, whose name we cannot know.
  };

  void add_logical_table(const std::string& name);

  std::map<std::string, Cluster> clusters_;
  SharedMap<std::monostate> logical_tables_;
};

}  // namespace cuvee::sim
