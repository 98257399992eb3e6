#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "broker/base/time.h"
#include "broker/catalog/segment_states.h"
#include "broker/catalog/segment_summary.h"
#include "broker/data/schema.h"
#include "broker/helix/application_quotas.h"
#include "broker/helix/instance.h"
#include "broker/helix/logical_table.h"
#include "broker/helix/resource_state.h"
#include "broker/helix/segment_metadata.h"
#include "broker/helix/shared_map.h"
#include "broker/helix/table_config.h"

namespace cuvee {

using TableNames = std::set<std::string, std::less<>>;

/// How long a segment that has never been online may count as still loading.
inline constexpr Duration new_segment_grace = 5min;
inline constexpr std::size_t large_table_segments_min = 1000;

/// One physical table of one cluster: all its records as they were at one moment. A table exists
/// while it has an ideal state. It gets a new address whenever anything in it changes, so what is
/// worked out from it can be cached by that.
struct TableSnapshot {
  std::string name;  ///< With its database and type.
  /// Says which record is missing, broken or out of reach, or is empty. A table with a problem must
  /// be flagged and not read. The other members then keep their last good values, and `config` and
  /// `schema` may be null.
  std::string problem;

  std::shared_ptr<const TableConfig> config;
  std::shared_ptr<const Schema> schema;
  /// The ideal state, view and lineage are never null. A missing view or lineage is an empty one.
  std::shared_ptr<const SegmentStates> ideal_state;
  std::shared_ptr<const SegmentStates> external_view;
  std::shared_ptr<const Lineage> lineage;
  /// The segments' summaries, by position in the ideal state. Null if their metadata is not
  /// followed.
  std::shared_ptr<const std::vector<SegmentSummary>> summaries;
  /// The segments that this broker saw being added and has never seen online or in error, with the
  /// time of each. Segments that have replaced others are left out.
  NameMap<Instant> new_segments;

  /// The segment's summary. Every field is unknown if its metadata is missing or not followed.
  [[nodiscard]] const SegmentSummary& summary_of(std::string_view segment) const {
    static const SegmentSummary unknown;
    const std::optional<std::size_t> position =
        summaries ? ideal_state->find(segment) : std::nullopt;
    return position ? (*summaries)[*position] : unknown;
  }

  /// Whether the segment has yet to join the table, and is not overdue.
  [[nodiscard]] bool is_new(std::string_view segment, Instant now) const {
    const auto added = new_segments.find(segment);
    return added != new_segments.end() && now - added->second < new_segment_grace;
  }
};

struct LogicalTableSnapshot {
  std::string name;  ///< With its database.
  /// Says which record is broken, or is empty. Queries on a table with a problem must be refused.
  std::string problem;
  LogicalTableConfig config;
  std::shared_ptr<const Schema> schema;  ///< Null if it has none of its own.
};

/// What a broker knows of one cluster at one moment. It never changes once it is published, so a
/// query can keep it, and other threads can read it. Names are as ZooKeeper has them:
/// `[database.]table`, with no prefix in the default database.
struct ClusterSnapshot {
  std::string name;
  SharedMap<TableSnapshot> tables;  ///< By name with type.
  std::set<std::string> large_tables;
  bool has_had_upsert_table = false;
  SharedMap<LogicalTableSnapshot> logical_tables;
  /// The members of hybrid logical tables, in whichever cluster they lie. Never null.
  std::shared_ptr<const TableNames> boundary_tables = std::make_shared<TableNames>();
  /// Instances by id. An instance whose record is broken is left out, so that its segments have no
  /// replica there.
  SharedMap<InstanceConfig> instances;
  SharedMap<LiveInstance> live_instances;
  SharedMap<DatabaseConfig> databases;
  /// The quotas of applications. Never null.
  std::shared_ptr<const ApplicationQuotas> applications = std::make_shared<ApplicationQuotas>();
  /// The external view of brokerResource: table or logical table to brokers. Never null.
  std::shared_ptr<const ResourceState> brokers = std::make_shared<ResourceState>();
  /// The simple fields of the cluster's config. Never null.
  std::shared_ptr<const StringMap> config = std::make_shared<StringMap>();
  /// Says why the cluster's config cannot be read, or is empty. If it cannot, `config` keeps its
  /// last good value, if any.
  std::string config_problem;
};

using TableSnapshotPtr = std::shared_ptr<const TableSnapshot>;
using ClusterSnapshotPtr = std::shared_ptr<const ClusterSnapshot>;

}  // namespace cuvee
