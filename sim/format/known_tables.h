#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sim/format/scenario.h"

namespace cuvee::sim {

/// The tables that a scenario has declared, or has made by its steps so far. It lets a misspelt
/// name be found, and rows be typed, before anything runs.
class KnownTables {
 public:
  explicit KnownTables(const Scenario& scenario);

  /// Takes note of the schema, table or segment that a request to that cluster's controller makes.
  void learn(const std::string& cluster, const HttpStep& request);
  void learn(const LoadStep& load);
  /// For what is found in a running cluster. `table` has its type.
  void learn(const std::string& cluster, const std::string& table, Schema schema,
             TableConfig config, const std::vector<std::string>& segments);
  void learn_logical_table(std::string name) { logical_tables_.insert(std::move(name)); }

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
  using Tables = std::map<std::string, std::set<std::string>>;

  struct Cluster {
    /// Without a type, a name means the offline table and the realtime one, in that order.
    [[nodiscard]] std::vector<Tables::const_iterator> meant_by(std::string_view name) const;

    Tables segments;  ///< By table.
    std::map<std::string, Schema, std::less<>> schemas;
    std::map<std::string, TableConfig> configs;
    bool names_own_segments = false;  ///< A request made a segment, whose name we cannot know.
  };

  std::map<std::string, Cluster> clusters_;
  std::set<std::string> logical_tables_;
};

}  // namespace cuvee::sim
