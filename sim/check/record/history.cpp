#include "sim/check/record/history.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <utility>

#include "broker/helix/instance.h"
#include "broker/helix/pinot_version.h"

namespace cuvee::sim::check {
namespace {

constexpr std::size_t deletions_followed_max = 32;

enum class ZnodeKind { ideal_state, external_view, config, lineage, segment, logical, schema };

struct ZnodeName {
  ZnodeKind kind;
  std::string table;
  std::string child;
};

std::optional<ZnodeName> read_znode_name(std::string_view path) {
  static constexpr std::array<std::pair<std::string_view, ZnodeKind>, 7> folders = {{
      {"IDEALSTATES/", ZnodeKind::ideal_state},
      {"EXTERNALVIEW/", ZnodeKind::external_view},
      {"PROPERTYSTORE/CONFIGS/TABLE/", ZnodeKind::config},
      {"PROPERTYSTORE/SEGMENT_LINEAGE/", ZnodeKind::lineage},
      {"PROPERTYSTORE/SEGMENTS/", ZnodeKind::segment},
      {"PROPERTYSTORE/LOGICAL/TABLE/", ZnodeKind::logical},
      {"PROPERTYSTORE/SCHEMAS/", ZnodeKind::schema},
  }};
  for (const auto& [folder, kind] : folders) {
    if (!path.starts_with(folder)) {
      continue;
    }
    path.remove_prefix(folder.size());
    const std::size_t slash = path.find('/');
    const bool has_child = slash != std::string_view::npos;
    const std::string_view table = path.substr(0, slash);
    const bool is_typed = kind != ZnodeKind::logical && kind != ZnodeKind::schema;
    if (has_child != (kind == ZnodeKind::segment) || (is_typed && !table_type_of(table))) {
      break;
    }
    return ZnodeName{kind, std::string(table),
                     std::string(has_child ? path.substr(slash + 1) : "")};
  }
  return std::nullopt;
}

/// Calls `take` with the record, or with nothing for a deletion. Skips one that cannot be read.
template <class Model, class Take>
void take_record(const std::string* data, const Take& take) {
  if (data == nullptr) {
    take(std::optional<Model>());
  } else if (Result<Model> model = decode_as<Model>(*data)) {
    take(std::optional<Model>(*std::move(model)));
  }
}

bool is_wanted_online(const Replicas& replicas) {
  return std::ranges::any_of(replicas, [](const auto& entry) { return is_serving(entry.second); });
}

std::strong_ordering compare_in_any_case(std::string_view left, std::string_view right) {
  return std::lexicographical_compare_three_way(
      left.begin(), left.end(), right.begin(), right.end(),
      [](char one, char other) { return absl::ascii_tolower(one) <=> absl::ascii_tolower(other); });
}

}  // namespace

bool SpellingOrder::operator()(std::string_view left, std::string_view right) const {
  const std::strong_ordering order = compare_in_any_case(left, right);
  return order == 0 ? left < right : order < 0;
}

bool SpellingOrder::operator()(std::string_view left, AnyCase right) const {
  return compare_in_any_case(left, right.name) < 0;
}

const Segment* StoredCopy::content() const {
  if (!content_) {
    content_.emplace(decode_segment(*copy_.blob));
  }
  return *content_ ? &**content_ : nullptr;
}

std::int64_t StoredCopy::crc() const {
  if (!crc_) {
    crc_ = segment_crc(*copy_.blob);
  }
  return *crc_;
}

void TableHistory::set_config(std::optional<TableConfig> config, Instant now) {
  has_config_ = config.has_value();
  if (config) {
    config_ = std::move(config);
  }
  record(now);
}

void TableHistory::set_ideal_state(std::optional<ResourceState> state, Instant now) {
  ideal_state_ = std::move(state);
  replicas_.set_ideal_state(ideal_state_, now);
  follow_lives(now);
  record(now);
}

void TableHistory::set_external_view(std::optional<ResourceState> state, Instant now) {
  external_view_ = std::move(state);
  replicas_.set_external_view(external_view_, now);
  follow_lives(now);
  record(now);
}

void TableHistory::set_lineage(std::optional<Lineage> lineage, Instant now) {
  lineage_ = std::move(lineage);
  if (lineage_) {
    for (const auto& [id, entry] : lineage_->entries) {
      for (const std::string& newer : entry.to) {
        for (const std::string& older : entry.from) {
          replacements_.emplace(newer, older);
        }
      }
    }
  }
  record(now);
}

void TableHistory::set_metadata(const std::string& segment, std::optional<SegmentMetadata> metadata,
                                Instant now) {
  // A moment costs as much as the whole table. Only a controller's transaction deletes many records
  // at once, and the ideal state that ends it makes the moment which counts.
  deletions_ = metadata || now != last_metadata_change_ ? 0 : deletions_ + 1;
  last_metadata_change_ = now;
  if (metadata) {
    push_times_[segment] = metadata->push_time_ms.value_or(0);
    metadata_.insert_or_assign(segment, *std::move(metadata));
  } else {
    metadata_.erase(segment);
  }
  if (deletions_ < deletions_followed_max && moments_.latest().segments.contains(segment)) {
    record(now);
  }
}

void TableHistory::add_copy(SegmentCopy copy, Instant now) {
  std::vector<StoredCopy>& copies = copies_[copy.segment];
  if (copy.only.empty()) {
    const auto is_same = [&](const StoredCopy& stored) {
      return stored.superseded == never && stored.facts().only.empty() &&
             *stored.facts().blob == *copy.blob;
    };
    if (std::ranges::any_of(copies, is_same)) {
      return;
    }
    for (StoredCopy& stored : copies) {
      stored.superseded = std::min(stored.superseded, now);
    }
  }
  copies.emplace_back(std::move(copy), now);
}

const std::vector<StoredCopy>& TableHistory::copies(std::string_view segment) const {
  static const std::vector<StoredCopy> none;
  const auto found = copies_.find(segment);
  return found == copies_.end() ? none : found->second;
}

void TableHistory::follow_lives(Instant now) {
  if (!ideal_state_) {
    lives_.clear();
    return;
  }
  std::erase_if(lives_,
                [&](const auto& entry) { return !ideal_state_->partitions.contains(entry.first); });
  for (const auto& [segment, replicas] : ideal_state_->partitions) {
    Life& life = lives_.try_emplace(segment, Life{.added = now}).first->second;
    const bool is_online = external_view_ && std::ranges::any_of(replicas, [&](const auto& entry) {
                             return is_serving(entry.second) &&
                                    is_serving(external_view_->state_of(segment, entry.first));
                           });
    if (life.added == always || is_online) {
      life.online_since = life.online_since.value_or(now);
      life.offline_since.reset();
    } else if (life.online_since) {
      life.longest_online = std::max(life.longest_online, now - *life.online_since);
      life.online_since.reset();
      life.offline_since = now;
    }
  }
}

bool TableHistory::will_be_loaded(const std::string& segment, const Replicas& replicas) const {
  return std::ranges::any_of(replicas, [&](const auto& replica) {
    const auto& [server, wanted] = replica;
    return is_serving(wanted) && servers_->live.contains(server) &&
           !servers_->disabled.contains(server) &&
           !(external_view_ && external_view_->state_of(segment, server) == ReplicaState::error);
  });
}

void TableHistory::on_servers_changed(Instant now) {
  const auto is_new = [](const auto& entry) {
    return !entry.second.online_since && !entry.second.offline_since;
  };
  if (std::ranges::any_of(lives_, is_new)) {
    record(now);
  }
}

TableMoment TableHistory::present() const {
  TableMoment moment;
  if (!ideal_state_) {
    return moment;
  }
  moment.exists = has_config_;
  moment.enabled = ideal_state_->enabled;
  moment.boundary_ms = ideal_state_->time_boundary_ms;
  moment.pushed_hourly = config_ && config_->pushed_hourly;
  if (config_) {
    moment.query = config_->query;
    moment.broker_tenant = config_->broker_tenant;
  }
  for (const auto& [segment, replicas] : ideal_state_->partitions) {
    if (!is_wanted_online(replicas)) {
      continue;
    }
    const Life& life = lives_.at(segment);
    SegmentStatus& status = moment.segments[segment];
    status.counts = life.online_since || life.offline_since || !will_be_loaded(segment, replicas);
    status.replicas = std::max<std::size_t>(
        std::ranges::count_if(replicas, is_serving, &Replicas::value_type::second), 1);
    if (life.offline_since) {
      status.downtime = {life.added, *life.offline_since, life.longest_online};
    }
    if (const auto found = metadata_.find(segment); found != metadata_.end()) {
      const bool is_empty = found->second.total_docs == 0;
      status.counts = status.counts && !is_empty;
      status.start_time_ms = is_empty ? std::nullopt : found->second.start_time_ms;
      status.end_time_ms = is_empty ? std::nullopt : found->second.end_time_ms;
    }
  }
  if (!lineage_) {
    return moment;
  }
  for (const auto& [id, entry] : lineage_->entries) {
    const bool is_completed = entry.state == LineageState::completed;
    for (const std::string& segment : is_completed ? entry.from : entry.to) {
      moment.segments.erase(segment);
    }
    // Rows that have moved into a new segment are not new.
    for (const std::string& segment : entry.to) {
      if (const auto found = moment.segments.find(segment); found != moment.segments.end()) {
        found->second.downtime.reset();
      }
    }
  }
  return moment;
}

void TableHistory::record(Instant now) {
  if (now == always) {
    return;
  }
  if (TableMoment moment = present(); moment != moments_.latest()) {
    moments_.set(now, std::move(moment));
  }
}

void TableHistory::begin() { moments_.set(always, present()); }

void ClusterHistory::on_znode(std::string_view path, const std::string* data, Instant now) {
  const auto set_server = [&](std::set<std::string, std::less<>>& ids, bool is_among) {
    const std::string id(path.substr(path.rfind('/') + 1));
    if (is_among ? ids.insert(id).second : ids.erase(id) > 0) {
      for (auto& [name, history] : tables) {
        history.on_servers_changed(now);
      }
    }
  };
  const auto change_instance = [&](const auto& change) {
    Timeline<InstanceStatus>& statuses = instances[std::string(path.substr(path.rfind('/') + 1))];
    InstanceStatus status = statuses.latest();
    change(status);
    statuses.set(now, std::move(status));
  };
  rates.on_znode(path, data, now);
  if (path == "IDEALSTATES/brokerResource") {
    return take_record<ResourceState>(
        data, [&](const auto& state) { brokers.set_ideal_state(state, now); });
  }
  if (path.starts_with("CONFIGS/PARTICIPANT/")) {
    return take_record<InstanceConfig>(data, [&](const auto& config) {
      set_server(servers->disabled, config && (!config->enabled || config->queries_disabled));
      change_instance([&](InstanceStatus& status) {
        status.is_routable = config && config->is_routable();
        if (config) {
          status.is_older = version_of(*config) < pinot_1_5;
          status.tags = config->tags;
        }
      });
    });
  }
  if (path.starts_with("LIVEINSTANCES/")) {
    change_instance([&](InstanceStatus& status) { status.is_live = data != nullptr; });
    return set_server(servers->live, data != nullptr);
  }
  const std::optional<ZnodeName> name = read_znode_name(path);
  if (!name) {
    return;
  }
  const auto table = [&]() -> TableHistory& { return this->table(name->table); };
  switch (name->kind) {
    case ZnodeKind::ideal_state:
      return take_record<ResourceState>(
          data, [&](auto state) { table().set_ideal_state(std::move(state), now); });
    case ZnodeKind::external_view:
      return take_record<ResourceState>(
          data, [&](auto state) { table().set_external_view(std::move(state), now); });
    case ZnodeKind::config:
      return take_record<TableConfig>(
          data, [&](auto config) { table().set_config(std::move(config), now); });
    case ZnodeKind::lineage:
      return take_record<Lineage>(
          data, [&](auto lineage) { table().set_lineage(std::move(lineage), now); });
    case ZnodeKind::segment:
      return take_record<SegmentMetadata>(data, [&](auto metadata) {
        table().set_metadata(name->child, std::move(metadata), now);
      });
    case ZnodeKind::logical:
      return take_record<LogicalTableConfig>(
          data, [&](auto config) { logical_tables[name->table].set(now, std::move(config)); });
    case ZnodeKind::schema:
      return take_record<SchemaRecord>(data, [&](const auto& record) {
        if (!record) {
          schemas[name->table].set(now, std::nullopt);
        } else if (Result<Schema> schema = parse_schema(record->json)) {
          schemas[name->table].set(now, *std::move(schema));
        }
      });
  }
}

TableHistory& ClusterHistory::table(const std::string& name) {
  return tables.try_emplace(name, servers).first->second;
}

void ClusterHistory::on_planted(std::string_view path) {
  const std::optional<ZnodeName> name = read_znode_name(path);
  tampered.emplace(name ? raw_table_name(name->table) : "");
}

}  // namespace cuvee::sim::check
