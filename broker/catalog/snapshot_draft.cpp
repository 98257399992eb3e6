#include "broker/catalog/snapshot_draft.h"

#include <fmt/core.h>

#include "broker/base/containers.h"
#include "broker/base/json_fields.h"
#include "broker/base/probe.h"
#include "broker/helix/record_work.h"

namespace cuvee {
namespace {

template <class Model>
void load_into(NameMap<Loaded<Model>>& all, const std::string& path, const ZkNode* node) {
  const std::string name(znode_name(path));
  if (node == nullptr) {
    all.erase(name);
  } else {
    all[name].load(path, node);
  }
}

}  // namespace

void SnapshotDraft::absorb(ZnodeChanges znodes) {
  const std::string logical_parent = paths_.logical_table();
  bool has_logical_table = false;
  for (auto& [path, node] : znodes) {
    absorb_znode(path, node ? &*node : nullptr);
    node.reset();
    has_logical_table |= znode_parent(path) == logical_parent;
  }
  if (has_logical_table) {
    find_boundary_tables();
  }
}

std::size_t SnapshotDraft::effort_of(const ZnodeChanges& znodes) {
  return total_of(znodes, [](const auto& znode) {
    return znode.second ? effort_to_decode(znode.second->data) : 0;
  });
}

std::size_t SnapshotDraft::effort_of(const std::vector<TablePublication>& publications) const {
  std::size_t effort = 0;
  for (const TablePublication& publication : publications) {
    const auto segments = ideal_state_of(publication.table);
    effort += segments ? segments->size() : 0;
  }
  return effort;
}

std::shared_ptr<const SegmentStates> SnapshotDraft::ideal_state_of(std::string_view table) const {
  const auto records = tables_.find(table);
  return records != tables_.end() ? records->second.ideal_state.value : nullptr;
}

bool SnapshotDraft::needs_metadata(const std::string& table) const {
  if (snapshot_.boundary_tables->contains(table) ||
      (table_type_of(table) == TableType::offline &&
       ideal_state_of(with_table_type(table, TableType::realtime)))) {
    return true;
  }
  const auto records = tables_.find(table);
  if (records == tables_.end() || !records->second.config.value) {
    return false;
  }
  const TableConfig& config = *records->second.config.value;
  JsonFields fields(config.json);
  return config.keeps_partitions_whole || !fields.texts("routing.segmentPrunerTypes").empty() ||
         !fields.at("tableIndexConfig.segmentPartitionConfig").empty();
}

void SnapshotDraft::find_boundary_tables() {
  TableNames tables;
  for (const auto& [name, logical] : logical_tables_) {
    if (logical.value && has_both_types(*logical.value)) {
      for (const auto& [member, settings] : logical.value->members) {
        tables.insert(member);
      }
    }
  }
  if (tables != *snapshot_.boundary_tables) {
    snapshot_.boundary_tables = std::make_shared<const TableNames>(std::move(tables));
  }
}

std::vector<std::string> SnapshotDraft::tables_of(const std::string& path) const {
  const std::string_view parent = znode_parent(path);
  std::vector<std::string> tables;
  if (parent == paths_.schema()) {
    for (const TableType type : {TableType::offline, TableType::realtime}) {
      if (std::string table = with_table_type(znode_name(path), type); tables_.contains(table)) {
        tables.push_back(std::move(table));
      }
    }
    return tables;
  }
  if (const std::string_view name = znode_name(path); table_type_of(name)) {
    tables.emplace_back(name);
  }
  return tables;
}

/// Loads a record that belongs to no table. A bad record is logged and taken as missing.
template <class Model>
Loaded<Model> SnapshotDraft::load_record(const std::string& path, const ZkNode* node) {
  Loaded<Model> loaded;
  loaded.load(path, node);
  warn(loaded.problem);
  outcome_.has_changed = true;
  return loaded;
}

void SnapshotDraft::absorb_znode(const std::string& path, const ZkNode* node) {
  const std::string_view parent = znode_parent(path);
  const std::string name(znode_name(path));
  // A record that the snapshot cannot do without keeps its last good value.
  const auto replace = [&]<class Model>(std::shared_ptr<const Model>& value) {
    const Loaded<Model> loaded = load_record<Model>(path, node);
    if (loaded.problem.empty()) {
      value = loaded.value ? loaded.value : std::make_shared<const Model>();
    }
    return loaded.problem;
  };
  if (parent == paths_.instance_config()) {
    snapshot_.instances.set(name, load_record<InstanceConfig>(path, node).value);
  } else if (parent == paths_.live_instance()) {
    snapshot_.live_instances.set(name, load_record<LiveInstance>(path, node).value);
  } else if (parent == paths_.database_config()) {
    snapshot_.databases.set(name, load_record<DatabaseConfig>(path, node).value);
  } else if (parent == paths_.schema()) {
    load_into(schemas_, path, node);
    if (logical_tables_.contains(name)) {
      publish_logical_table(name);
    }
  } else if (parent == paths_.logical_table()) {
    load_into(logical_tables_, path, node);
    publish_logical_table(name);
  } else if (path == paths_.cluster_config()) {
    snapshot_.config_problem = replace(snapshot_.config);
  } else if (path == paths_.external_view(broker_resource)) {
    replace(snapshot_.brokers);
  } else if (table_type_of(name)) {
    absorb_table_record(path, node);
  } else if (path == ApplicationQuotas::path(paths_)) {
    replace(snapshot_.applications);
  }
}

void SnapshotDraft::absorb_table_record(const std::string& path, const ZkNode* node) {
  const std::string_view parent = znode_parent(path);
  TableRecords& records = tables_[std::string(znode_name(path))];
  if (parent == paths_.ideal_state()) {
    const auto& segments = records.ideal_state.value;
    segment_count_ -= segments ? segments->size() : 0;
    records.ideal_state.load(path, node);
    segment_count_ += segments ? segments->size() : 0;
  } else if (parent == paths_.external_view()) {
    records.external_view.load(path, node);
  } else if (parent == paths_.table_config()) {
    records.config.load(path, node);
  } else if (parent == paths_.lineage()) {
    records.lineage.load(path, node);
  }
}

void SnapshotDraft::publish_logical_table(const std::string& name) {
  outcome_.has_changed = true;
  const auto found = logical_tables_.find(name);
  if (found == logical_tables_.end()) {
    snapshot_.logical_tables.set(name, nullptr);
    return;
  }
  const Loaded<LogicalTableConfig>& config = found->second;
  const Loaded<Schema> schema = schema_of(name);
  LogicalTableSnapshot table{
      .name = name,
      .problem = config.problem.empty() ? schema.problem : config.problem,
      .config = config.value ? *config.value : LogicalTableConfig{.name = name},
      .schema = schema.value};
  warn(table.problem);
  snapshot_.logical_tables.set(name, std::make_shared<LogicalTableSnapshot>(std::move(table)));
}

void SnapshotDraft::publish_table(const TablePublication& publication, Instant now) {
  const auto& [name, saw_change, summaries, problem] = publication;
  const TableRecords& records = tables_[name];
  const TableSnapshotPtr before = snapshot_.tables.find(name);
  outcome_.has_changed = outcome_.has_changed || before || records.ideal_state.exists();
  snapshot_.large_tables.erase(name);
  if (!records.ideal_state.exists()) {
    snapshot_.tables.set(name, nullptr);
    if (records.is_empty()) {
      tables_.erase(name);
    }
    return;
  }
  TableSnapshot table = records.assemble(name, schema_of(raw_table_name(name)));
  table.new_segments = find_new_segments(table, before.get(), saw_change, now);
  table.summaries = summaries;
  if (table.problem.empty()) {
    table.problem = problem;
  }
  if (!table.problem.empty() && (!before || before->problem != table.problem)) {
    warn(fmt::format("table {} cannot be queried: {}", name, table.problem));
  }
  if (table.ideal_state->size() >= large_table_segments_min) {
    snapshot_.large_tables.insert(name);
  }
  snapshot_.has_had_upsert_table |= table.config && table.config->is_upsert;
  snapshot_.tables.set(name, std::make_shared<TableSnapshot>(std::move(table)));
}

Loaded<Schema> SnapshotDraft::schema_of(std::string_view name) const {
  const auto found = schemas_.find(name);
  return found != schemas_.end() ? found->second : Loaded<Schema>();
}

void SnapshotDraft::warn(std::string problem) {
  if (!problem.empty()) {
    CUVEE_PROBE("catalog.bad_record");
    outcome_.problems.push_back(std::move(problem));
  }
}

}  // namespace cuvee
