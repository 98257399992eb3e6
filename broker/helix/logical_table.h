#pragma once

#include <optional>
#include <string>
#include <vector>

#include "broker/base/json.h"
#include "broker/helix/record.h"
#include "broker/helix/table_config.h"

namespace cuvee {

/// The config of a logical table, which is a UNION ALL of physical tables. Reading a config checks
/// only the types of its fields, and the controller checks that it makes sense.
struct LogicalTableConfig {
  struct Member {
    bool multi_cluster = false;
    bool operator==(const Member&) const = default;
  };
  struct TimeBoundary {
    std::string strategy = "min";
    std::vector<std::string> included_tables;
    bool operator==(const TimeBoundary&) const = default;
  };

  std::string name;         ///< Includes the database.
  NameMap<Member> members;  ///< Keyed by physical table name, with database and type.
  std::string broker_tenant{default_tenant};
  std::string offline_reference;  ///< Empty if there is none.
  std::string realtime_reference;
  std::optional<TimeBoundary> time_boundary;
  Quota quota;
  QueryConfig query;
  Json query_json;  ///< What `query` was read from, to be written back as it came.

  [[nodiscard]] bool is_hybrid() const {
    return !offline_reference.empty() && !realtime_reference.empty();
  }

  [[nodiscard]] static Result<LogicalTableConfig> from_json(const Json& json);
  [[nodiscard]] Json to_json() const;
  [[nodiscard]] static Result<LogicalTableConfig> from_record(const Record& record);
  [[nodiscard]] Record to_record() const;
  bool operator==(const LogicalTableConfig&) const = default;
};

/// Whether some members are offline and some realtime, whichever references the config names.
[[nodiscard]] bool has_both_types(const LogicalTableConfig& config);

}  // namespace cuvee
