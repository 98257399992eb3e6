#include "broker/catalog/snapshot_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "broker/runtime/probe.h"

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

SnapshotBuilder::SnapshotBuilder(Runtime& runtime, ZkMirror& mirror, const std::string& cluster,
                                 Duration hold_max)
    : runtime_(runtime),
      mirror_(mirror),
      paths_(cluster),
      hold_max_(hold_max),
      listings_{paths_.ideal_state(),     paths_.external_view(), paths_.table_config(),
                paths_.schema(),          paths_.lineage(),       paths_.segment(),
                paths_.instance_config(), paths_.live_instance(), paths_.logical_table(),
                paths_.database_config()},
      draft_{.name = cluster} {
  for (const std::string& path : listings_) {
    mirror_.watch(path, path == paths_.segment() ? 2 : 1);
  }
  mirror_.watch(paths_.cluster_config(), 0);
  mirror_.watch(ApplicationQuotas::path(paths_), 0);
}

std::string SnapshotBuilder::find_obstacle() const {
  bool exists = mirror_.find(paths_.cluster_config()) != nullptr;
  for (const std::string& path : listings_) {
    const ZkNode* node = mirror_.find(path);
    if (std::string refusal = refusal_of(path, node); !refusal.empty()) {
      return refusal;
    }
    exists = exists || node != nullptr;
  }
  return exists ? "" : fmt::format("its ZooKeeper has no cluster at {}", paths_.root());
}

bool SnapshotBuilder::update(bool saw_changes) {
  // A table that is being served is as old as the last moment at which it was known to be current.
  holding_from_ = saw_changes ? mirror_.current_at() : runtime_.now();
  for (const std::string& path : mirror_.take_changes()) {
    absorb(path);
  }
  for (auto held = held_.begin(); held != held_.end();) {
    const bool is_settled = is_table_settled(held->first);
    if (is_settled) {
      publish_table(held->first, saw_changes, true);
      held = held_.erase(held);
      continue;
    }
    CUVEE_PROBE("catalog.table_held_back");
    if (held->second <= runtime_.now() - hold_max_) {
      publish_table(held->first, false, false);
      held->second = never;
    }
    ++held;
  }
  return std::exchange(has_changed_, false);
}

Instant SnapshotBuilder::held_since() const {
  Instant earliest = never;
  for (const auto& [table, since] : held_) {
    earliest = std::min(earliest, since);
  }
  return earliest;
}

/// For a record that belongs to no table: if it is bad, it is logged and taken as missing.
template <class Model>
Loaded<Model> SnapshotBuilder::load_alone(const std::string& path, const ZkNode* node) {
  Loaded<Model> loaded;
  loaded.load(path, node);
  warn(loaded.problem);
  has_changed_ = true;
  return loaded;
}

void SnapshotBuilder::absorb(const std::string& path) {
  const ZkNode* node = mirror_.find(path);
  const std::string_view parent = znode_parent(path);
  const std::string name(znode_name(path));
  // One that has no place to be left out of keeps its last good value.
  const auto replace = [&]<class Model>(std::shared_ptr<const Model>& value) {
    const Loaded<Model> loaded = load_alone<Model>(path, node);
    if (loaded.problem.empty()) {
      value = loaded.value ? loaded.value : std::make_shared<const Model>();
    }
    return loaded.problem;
  };
  if (znode_parent(parent) == paths_.segment()) {
    absorb_segment(std::string(znode_name(parent)), path, node);
  } else if (parent == paths_.instance_config()) {
    draft_.instances.set(name, load_alone<InstanceConfig>(path, node).value);
  } else if (parent == paths_.live_instance()) {
    draft_.live_instances.set(name, load_alone<LiveInstance>(path, node).value);
  } else if (parent == paths_.database_config()) {
    draft_.databases.set(name, load_alone<DatabaseConfig>(path, node).value);
  } else if (parent == paths_.schema()) {
    absorb_schema(name, path, node);
  } else if (parent == paths_.logical_table()) {
    load_into(logical_tables_, path, node);
    publish_logical_table(name);
  } else if (path == paths_.cluster_config()) {
    draft_.config_problem = replace(draft_.config);
  } else if (path == paths_.external_view(broker_resource)) {
    replace(draft_.brokers);
  } else if (table_type_of(name)) {
    absorb_table_record(path, node);
  } else if (path == ApplicationQuotas::path(paths_)) {
    replace(draft_.applications);
  }
}

void SnapshotBuilder::absorb_table_record(const std::string& path, const ZkNode* node) {
  const std::string_view parent = znode_parent(path);
  TableRecords& records = hold(std::string(znode_name(path)));
  if (parent == paths_.ideal_state()) {
    records.ideal_state.load(path, node);
  } else if (parent == paths_.external_view()) {
    records.external_view.load(path, node);
  } else if (parent == paths_.table_config()) {
    records.config.load(path, node);
  } else if (parent == paths_.lineage()) {
    records.lineage.load(path, node);
  } else {
    records.segments_problem = refusal_of(path, node);
  }
}

void SnapshotBuilder::absorb_segment(const std::string& table, const std::string& path,
                                     const ZkNode* node) {
  if (table_type_of(table)) {
    load_into(hold(table).segments, path, node);
  }
}

void SnapshotBuilder::absorb_schema(const std::string& name, const std::string& path,
                                    const ZkNode* node) {
  load_into(schemas_, path, node);
  if (logical_tables_.contains(name)) {
    publish_logical_table(name);
  }
  for (const TableType type : {TableType::offline, TableType::realtime}) {
    if (const std::string table = with_table_type(name, type); tables_.contains(table)) {
      hold(table);
    }
  }
}

void SnapshotBuilder::publish_logical_table(const std::string& name) {
  has_changed_ = true;
  const auto found = logical_tables_.find(name);
  if (found == logical_tables_.end()) {
    draft_.logical_tables.set(name, nullptr);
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
  draft_.logical_tables.set(name, std::make_shared<LogicalTableSnapshot>(std::move(table)));
}

void SnapshotBuilder::publish_table(const std::string& name, bool saw_change, bool is_settled) {
  const TableRecords& records = tables_.at(name);
  const TableSnapshotPtr before = draft_.tables.find(name);
  has_changed_ = has_changed_ || before || records.ideal_state.exists();
  if (!records.ideal_state.exists()) {
    draft_.tables.set(name, nullptr);
    if (is_settled && records.is_empty()) {
      tables_.erase(name);
    }
    return;
  }
  TableSnapshot table = records.assemble(name, schema_of(raw_table_name(name)));
  table.new_segments = find_new_segments(table, before.get(), saw_change, runtime_.now());
  if (!is_settled) {
    table.problem = "its records change faster than they can be read";
  }
  if (!table.problem.empty() && (!before || before->problem != table.problem)) {
    warn(fmt::format("table {} cannot be queried: {}", name, table.problem));
  }
  draft_.tables.set(name, std::make_shared<TableSnapshot>(std::move(table)));
}

bool SnapshotBuilder::is_table_settled(const std::string& name) const {
  if (mirror_.is_settled()) {
    return true;
  }
  // Instances count too, so that a view does not name a server that is still being read.
  return std::ranges::all_of(
      std::array{paths_.ideal_state(name), paths_.external_view(name), paths_.table_config(name),
                 paths_.schema(raw_table_name(name)), paths_.lineage(name), paths_.segment(name),
                 paths_.instance_config()},
      [this](const std::string& path) { return mirror_.is_settled(path); });
}

Loaded<Schema> SnapshotBuilder::schema_of(std::string_view name) const {
  const auto found = schemas_.find(name);
  return found != schemas_.end() ? found->second : Loaded<Schema>();
}

TableRecords& SnapshotBuilder::hold(const std::string& table) {
  held_.try_emplace(table, holding_from_);
  return tables_[table];
}

void SnapshotBuilder::warn(std::string_view problem) {
  if (!problem.empty()) {
    CUVEE_PROBE("catalog.bad_record");
    runtime_.log(LogLevel::warning, fmt::format("Cluster '{}': {}", draft_.name, problem));
  }
}

}  // namespace cuvee
