#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/json.h"
#include "broker/helix/query_config.h"
#include "broker/helix/record.h"
#include "broker/helix/table_name.h"

namespace cuvee {

struct Schema;

/// Pinot's `quota` object, of a table, a logical table or a database.
struct Quota {
  std::optional<double> queries_per_second;  ///< Above zero, if set.
  std::string storage;  ///< As written, such as "10M". Empty if there is no limit.

  /// Reads a JSON null as no quota.
  [[nodiscard]] static Result<Quota> from_json(const Json& json);
  [[nodiscard]] Json to_json() const;
  [[nodiscard]] std::optional<std::int64_t> storage_bytes() const;
  bool operator==(const Quota&) const = default;
};

/// A physical table's config. `json` is the source of truth, and the other members are read from
/// it: to change one, change a copy of the JSON and call from_json().
struct TableConfig {
  /// The custom config which says that the rows given are already as Pinot would hold them, so that
  /// the fakes accept settings that change rows on their way in.
  static constexpr const char* ingested_key = "cuvee.ingested";

  std::string name;  ///< Includes the database and the type.
  TableType type = TableType::offline;
  int replication = 1;
  std::string time_column;  ///< Empty if there is none.
  std::string broker_tenant;
  std::string server_tenant;
  std::string server_tag;  ///< The tag of the servers that hold the table, after any override.
  bool null_handling = false;
  bool pushed_hourly = false;
  bool is_dimension_table = false;
  bool is_upsert = false;
  bool is_dedup = false;
  /// For an upsert table, the first of its comparison columns, or else its time column.
  std::string comparison_column;
  std::string delete_column;  ///< Empty if there is none.
  /// Whether a partition's segments must all be read on one server, as with upsert, dedup and
  /// strictReplicaGroup.
  bool keeps_partitions_whole = false;
  Quota quota;
  QueryConfig query;
  std::optional<bool> uses_fixed_replica;
  std::vector<std::string> samplers;  ///< The names in tableSamplers.
  /// The columns marked isSegmentPartitioned. No two segments share a value of such a column.
  std::vector<std::string> segment_partitioned_columns;
  /// The config as the REST API gives it, with the type in `tableName`.
  Json json;

  /// The smallest config that Pinot accepts. `name` includes the type.
  [[nodiscard]] static Json minimal_json(std::string_view name, int replication = 1,
                                         std::string_view time_column = {});
  /// `tableName` may lack the type, which `tableType` gives.
  [[nodiscard]] static Result<TableConfig> from_json(Json json);
  [[nodiscard]] static Result<TableConfig> from_record(const Record& record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const TableConfig&) const = default;

  /// Whether a query sees only one row of each primary key. `skips_upsert` is the query's option
  /// skipUpsert.
  [[nodiscard]] bool hides_rows(const Schema& schema, bool skips_upsert) const;
  /// For how long a server of an upsert table reads a new segment that a request does not name.
  [[nodiscard]] std::int64_t new_segment_tracking_ms() const;
  /// Whether `key` is true in metadata.customConfigs.
  [[nodiscard]] bool has_custom(const std::string& key) const;
  void set_custom(const std::string& key);
};

/// Whether Pinot knows this top-level key of a table config. It drops the others.
[[nodiscard]] bool is_table_config_key(std::string_view key);

/// A schema as ZooKeeper stores it. parse_schema() reads the JSON.
struct SchemaRecord {
  std::string name;  ///< Includes the database, but no type.
  std::string json;

  [[nodiscard]] static Result<SchemaRecord> from_record(const Record& record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const SchemaRecord&) const = default;
};

struct DatabaseConfig {
  std::string name;
  Quota quota;

  [[nodiscard]] static Result<DatabaseConfig> from_record(const Record& record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const DatabaseConfig&) const = default;
};

}  // namespace cuvee
