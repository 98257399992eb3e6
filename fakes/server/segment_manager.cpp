#include "fakes/server/segment_manager.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "broker/base/containers.h"
#include "broker/base/probe.h"
#include "broker/helix/table_name.h"
#include "broker/http/http_client.h"
#include "fakes/rows/segment.h"

namespace cuvee::fakes {

namespace {

constexpr Duration linger_time = 1min;
constexpr std::size_t downloads_max = 8;
/// After this many failed loads a replica shows ERROR, though it still retries.
constexpr int failures_before_error = 3;

template <class Replicas>
auto replicas_of_table(const Replicas& replicas, const std::string& table) {
  return std::ranges::subrange(replicas.lower_bound({table, ""}),
                               replicas.lower_bound({table + '\0', ""}));
}

}  // namespace

std::optional<std::int64_t> SegmentManager::Replica::wanted_crc() const {
  return is_wanted() && assignment->metadata ? assignment->metadata->crc : std::nullopt;
}

SegmentManager::SegmentManager(Runtime& runtime, std::shared_ptr<ServerDisk> disk,
                               std::shared_ptr<const ServerKnobs> knobs,
                               std::function<void()> on_change)
    : runtime_(runtime),
      disk_(std::move(disk)),
      knobs_(std::move(knobs)),
      on_change_(std::move(on_change)),
      random_(runtime.random("server.loads")),
      tasks_(runtime) {}

void SegmentManager::assign(const SegmentKey& key, std::optional<ReplicaTarget> assignment) {
  Replica& replica = replicas_[key];
  const bool was_wanted = replica.is_wanted();
  const std::optional<std::int64_t> old_crc = replica.wanted_crc();
  const bool is_same_segment =
      was_wanted && assignment && assignment->incarnation == replica.assignment->incarnation;
  replica.assignment = std::move(assignment);
  note_change(key);

  if (was_wanted && !replica.is_wanted()) {
    replica.due = runtime_.now() + linger_time;
    runtime_.mark({EventKind::server_drop, fmt::format("{} {}", key.table, key.segment)});
  } else if (replica.is_wanted() && (!was_wanted || replica.wanted_crc() != old_crc)) {
    replica.failures = 0;
    replica.due = {};
    // A refresh serves the old rows until the new ones are loaded, but a deleted segment's rows
    // must go at once.
    if (!is_same_segment && replica.stored && replica.wanted_crc() &&
        replica.wanted_crc() != replica.crc) {
      unload(key, replica);
    }
  }
}

void SegmentManager::apply() {
  if (tasks_.size() == 0) {
    std::erase_if(disk_->segments,
                  [&](const auto& copy) { return !replicas_.contains(copy.first); });
    tasks_.spawn(reconcile());
  }
  work_.notify();
  on_change_();
}

void SegmentManager::set_schema(const std::string& name, std::shared_ptr<const Schema> schema) {
  if (schema) {
    schemas_[name] = std::move(schema);
  } else {
    schemas_.erase(name);
  }
}

void SegmentManager::set_config(const std::string& table,
                                std::shared_ptr<const TableConfig> config) {
  configs_[table] = std::move(config);
}

Task<> SegmentManager::reconcile() {
  while (true) {
    const Instant next = start_due_work();
    if (is_starting_ && disk_loads_ == 0) {
      is_starting_ = false;
      on_change_();
    }
    if (co_await work_.wait(next) == Wake::cancelled) {
      co_return;
    }
  }
}

Instant SegmentManager::start_due_work() {
  Instant next = never;
  std::erase_if(to_reconcile_, [&](const SegmentKey& key) {
    Replica& replica = replicas_.at(key);
    const bool is_current =
        replica.stored && replica.wanted_crc().value_or(replica.crc) == replica.crc;
    const bool has_work = replica.is_wanted() ? !is_current : replica.stored != nullptr;
    if (has_work && replica.loading == Loading::no) {
      if (replica.due > runtime_.now()) {
        next = std::min(next, replica.due);
        return false;
      }
      if (replica.is_wanted()) {
        start_load(key, replica);
        return replica.loading != Loading::no;
      }
      unload(key, replica);
    }
    if (!replica.assignment && !replica.stored && replica.loading == Loading::no) {
      replicas_.erase(key);
    }
    return true;
  });
  return next;
}

void SegmentManager::note_change(const SegmentKey& key) {
  to_reconcile_.insert(key);
  changed_tables_.insert(key.table);
}

void SegmentManager::note_knobs() {
  for (const auto& [key, replica] : replicas_) {
    changed_tables_.insert(key.table);
  }
  on_change_();
}

void SegmentManager::start_load(const SegmentKey& key, Replica& replica) {
  const SegmentMetadata metadata = replica.assignment->metadata.value_or(SegmentMetadata());
  const auto copy = disk_->segments.find(key);
  if (copy != disk_->segments.end() && copy->second.crc == metadata.crc) {
    replica.loading = Loading::from_disk;
    ++disk_loads_;
    tasks_.spawn(load(key, metadata, copy->second.blob));
  } else if (downloads_ < downloads_max) {
    replica.loading = Loading::by_download;
    ++downloads_;
    tasks_.spawn(load(key, metadata, nullptr));
  }
}

Task<> SegmentManager::load(SegmentKey key, SegmentMetadata metadata,
                            std::shared_ptr<const std::string> blob) {
  Result<std::shared_ptr<const std::string>> bytes = blob;
  if (!blob) {
    bytes = co_await download(metadata);
  }
  Result<StoredSegmentPtr> stored = bytes ? invalid("the load was stopped") : bytes.error();
  if (bytes) {
    auto work = [store = store_, held = *bytes](const StopFlag& stop) {
      return StoredSegment::load(store, *held, stop);
    };
    // Loading from disk takes no simulated time, since those rows count as loaded long ago.
    const std::size_t rows = blob ? 0 : (*bytes)->size() / 32;
    if (auto outcome = co_await runtime_.offload(rows, never, std::move(work))) {
      stored = std::move(*outcome);
    }
  }

  Replica& replica = replicas_.at(key);
  note_change(key);
  --(std::exchange(replica.loading, Loading::no) == Loading::from_disk ? disk_loads_ : downloads_);
  if (!replica.is_wanted() || replica.wanted_crc() != metadata.crc) {
    CUVEE_PROBE("server.load_overtaken");
  } else if (!stored) {
    note_failure(key, replica, stored.error().message);
  } else {
    if (replica.stored) {
      CUVEE_PROBE("server.segment_refreshed");
    } else {
      replica.added = blob ? std::nullopt : std::optional(runtime_.now());
    }
    replica.stored = std::move(*stored);
    replica.crc = *metadata.crc;
    replica.copy_crc = blob ? segment_crc(*blob) : replica.crc;
    replica.pushed_ms = metadata.push_time_ms.value_or(0);
    replica.partition_ids = partition_ids(metadata.partitions);
    replica.failures = 0;
    disk_->segments[key] = {*bytes, replica.crc};
    runtime_.mark({EventKind::server_load, fmt::format("{} {}", key.table, key.segment)});
  }
  work_.notify();
  on_change_();
}

Task<Result<std::shared_ptr<const std::string>>> SegmentManager::download(
    SegmentMetadata metadata) {
  if (!co_await runtime_.sleep(20ms + 1ms * random_.below(80))) {
    co_return to_error(Wake::cancelled);
  }
  constexpr std::string_view scheme = "http://";
  const std::string& url = metadata.download_url;
  const std::size_t path = url.find('/', scheme.size());
  if (!metadata.crc || !url.starts_with(scheme) || path == std::string::npos) {
    co_return invalid("its metadata is missing, or has no CRC or no http download URL");
  }
  CUVEE_CO_ASSIGN(const Address address,
                  parse_address(url.substr(scheme.size(), path - scheme.size())));
  // The timeout is long enough for a link of 100 kB a second.
  const Duration timeout =
      5s + 10us * std::clamp<std::int64_t>(metadata.size_bytes.value_or(0), 0, 1 << 30);
  const HttpRequest request{.target = url.substr(path)};
  CUVEE_CO_ASSIGN(HttpResponse response,
                  co_await http_call(runtime_, address, request, runtime_.now() + timeout));
  if (response.status != 200) {
    co_return invalid(fmt::format("{} answered HTTP {}", url, response.status));
  }
  if (segment_crc(response.body) != metadata.crc) {
    co_return invalid(fmt::format("{} does not have the CRC of its metadata", url));
  }
  co_return std::make_shared<const std::string>(std::move(response.body));
}

void SegmentManager::note_failure(const SegmentKey& key, Replica& replica, std::string_view cause) {
  CUVEE_PROBE("server.load_failed");
  disk_->segments.erase(key);
  replica.failures = std::min(replica.failures + 1, failures_before_error + 2);
  replica.due = runtime_.now() + 125ms * (1 << replica.failures);
  if (replica.failures <= failures_before_error) {
    runtime_.log(LogLevel::warning, fmt::format("Cannot load segment {} of table {}: {}",
                                                key.segment, key.table, cause));
  }
}

void SegmentManager::unload(const SegmentKey& key, Replica& replica) {
  replica.stored = nullptr;
  disk_->segments.erase(key);
}

Status SegmentManager::drift(const SegmentKey& key, std::shared_ptr<const std::string> blob) {
  const auto found = replicas_.find(key);
  if (found == replicas_.end() || !found->second.stored) {
    return invalid(fmt::format("{} does not hold segment {} of table {}", runtime_.name(),
                               key.segment, key.table));
  }
  CUVEE_ASSIGN(found->second.stored, StoredSegment::load(store_, *blob, StopFlag()));
  found->second.copy_crc = segment_crc(*blob);
  disk_->segments[key] = {std::move(blob), found->second.crc};
  return {};
}

bool SegmentManager::is_held_offline(const SegmentKey& key) const {
  return knobs_->offline.contains(key) || knobs_->offline.contains({key.table, ""});
}

ReplicaState SegmentManager::state_of(const SegmentKey& key, const Replica& replica) const {
  if (!replica.is_wanted()) {
    return ReplicaState::offline;
  }
  if (is_held_offline(key) || (!replica.stored && replica.failures >= failures_before_error)) {
    return ReplicaState::error;
  }
  return replica.stored ? replica.assignment->state : ReplicaState::offline;
}

NameMap<NameMap<ReplicaState>> SegmentManager::take_changed_states() {
  NameMap<NameMap<ReplicaState>> changed;
  for (const std::string& table : std::exchange(changed_tables_, {})) {
    NameMap<ReplicaState>& states = changed[table];
    for (const auto& [key, replica] : replicas_of_table(replicas_, table)) {
      const ReplicaState state = state_of(key, replica);
      // Helix lists a replica only once its first transition has ended.
      if (replica.assignment && (state != ReplicaState::offline || !replica.is_wanted())) {
        states.emplace_hint(states.end(), key.segment, state);
      }
    }
  }
  return changed;
}

std::optional<std::int64_t> SegmentManager::served_crc(const SegmentKey& key) const {
  const auto found = replicas_.find(key);
  return found != replicas_.end() && is_serving(state_of(key, found->second))
             ? std::optional(found->second.crc)
             : std::nullopt;
}

bool SegmentManager::has_table(const std::string& table) const {
  return !replicas_of_table(replicas_, table).empty();
}

std::optional<NamedSegment> SegmentManager::find(const SegmentKey& key) const {
  const auto found = replicas_.find(key);
  if (found == replicas_.end() || !found->second.stored || is_held_offline(key)) {
    return std::nullopt;
  }
  if (!found->second.is_wanted()) {
    CUVEE_PROBE("server.lingering_segment_read");
  }
  const auto config = configs_.find(key.table);
  return NamedSegment{key.segment,
                      found->second.stored,
                      state_of(key, found->second) == ReplicaState::consuming,
                      found->second.pushed_ms,
                      found->second.partition_ids,
                      config == configs_.end() ? nullptr : config->second,
                      schema_of(key.table),
                      found->second.copy_crc};
}

std::vector<NamedSegment> SegmentManager::keyed_segments(const std::string& table) const {
  std::vector<NamedSegment> segments;
  const auto config = configs_.find(table);
  if (config == configs_.end() || !(config->second->is_upsert || config->second->is_dedup)) {
    return segments;
  }
  for (auto entry = replicas_.lower_bound({table, ""});
       entry != replicas_.end() && entry->first.table == table; ++entry) {
    if (auto segment = entry->second.is_wanted() ? find(entry->first) : std::nullopt) {
      segments.push_back(*std::move(segment));
    }
  }
  return segments;
}

bool SegmentManager::is_newly_added(const SegmentKey& key) const {
  const std::optional<Instant> added = replicas_.at(key).added;
  const TableConfig& config = *configs_.at(key.table);
  return config.is_upsert && added &&
         to_milliseconds(runtime_.now() - *added) < config.new_segment_tracking_ms();
}

std::shared_ptr<const Schema> SegmentManager::schema_of(const std::string& table) const {
  return find_value(schemas_, raw_table_name(table)).value_or(nullptr);
}

}  // namespace cuvee::fakes
