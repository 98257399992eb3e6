#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "broker/helix/shared_map.h"
#include "sim/format/scenario.h"
#include "sim/format/segment_names.h"

namespace cuvee::sim {

/// The tables that a scenario has declared, or has made by its steps so far. With them the reader
/// finds misspelt names and types rows before anything runs. A copy is cheap, however many tables
/// there are.
class KnownTables {
 public:
  explicit KnownTables(const Scenario& scenario);

  /// Takes note of the schema, table or segment that a request to that cluster's controller makes.
  void learn(const std::string& cluster, const HttpStep& request);
  void learn(const LoadStep& load);
  /// Takes note of the schema, table or segment that a znode of a running cluster describes.
  void learn(const std::string& cluster, std::string_view path, const std::string& data);

  /// Gives the table's name with its type. A name without a type means the offline table if there
  /// is one.
  [[nodiscard]] Result<std::string> find(const std::string& cluster, std::string_view name) const;
  [[nodiscard]] Result<Schema> schema_of(const std::string& cluster, std::string_view table) const;
  /// `table` must be a name that find() has given.
  [[nodiscard]] TableConfig table_config(const std::string& cluster,
                                         const std::string& table) const;
  /// Fails unless the table may have that segment. `table` may lack its type.
  [[nodiscard]] Status check_segment(const std::string& cluster, std::string_view table,
                                     const std::string& segment) const;
  /// Fails unless some cluster has a physical or a logical table of that name.
  [[nodiscard]] Status check_anywhere(std::string_view name) const;

 private:
  struct Cluster {
    /// Without a type, a name means the offline table and the realtime one, in that order.
    [[nodiscard]] std::vector<std::string> meant_by(std::string_view name) const;
    /// Takes note of the table if it is new.
    UsedSegmentNames& segments_of(const std::string& table);
    void add_table(const std::string& table, TableConfig config);

    SharedMap<UsedSegmentNames> segments;  ///< By table.
    SharedMap<Schema> schemas;
    SharedMap<TableConfig> configs;
    bool names_own_segments = false;  ///< A request made a segment, whose name we cannot know.
  };

  void add_logical_table(const std::string& name);

  std::map<std::string, Cluster> clusters_;
  SharedMap<std::monostate> logical_tables_;
};

}  // namespace cuvee::sim
