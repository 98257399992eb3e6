#include "broker/catalog/segment_mirror.h"

#include <algorithm>

#include "broker/base/probe.h"
#include "broker/catalog/loaded.h"

namespace cuvee {
namespace {

std::string_view table_of_segment_path(std::string_view path) {
  return znode_name(znode_parent(path));
}

/// A segment whose name cannot be a znode's has no metadata.
bool can_name_znode(std::string_view segment) {
  return !segment.empty() && segment.find('/') == std::string_view::npos &&
         is_znode_path(znode_child("/", segment));
}

}  // namespace

SegmentMirror::SegmentMirror(ZkSession& session, ClusterPaths paths, Signal& changed)
    : session_(session),
      paths_(std::move(paths)),
      root_(paths_.segment()),
      changed_(changed),
      retry_([this] { retry_refused(); }) {
  session_.add_observer(*this);
}

SegmentMirror::~SegmentMirror() { session_.remove_observer(*this); }

void SegmentMirror::follow(const std::string& name, std::shared_ptr<const SegmentStates> segments,
                           Instant current_at, bool is_first_reading) {
  Table& table = tables_[name];
  if (table.segments == segments) {
    return;
  }
  const auto old_segments = std::exchange(table.segments, std::move(segments));
  const std::size_t count = table.segments->size();
  std::vector<Slot> old_slots = std::exchange(table.slots, std::vector<Slot>(count));
  const auto old_summaries = std::exchange(table.summaries, std::make_shared<Summaries>(count));
  table.cursor = 0;

  // The old and the new list are sorted, so one pass finds what has stayed, gone and come.
  std::size_t old = 0;
  for (std::size_t position = 0; position < count; ++position) {
    const std::string_view segment = table.segments->name(position);
    for (; old < old_slots.size() && old_segments->name(old) < segment; ++old) {
      settle(table, old_slots[old]);
    }
    if (old < old_slots.size() && old_segments->name(old) == segment) {
      table.slots[position] = old_slots[old];
      (*table.summaries)[position] = (*old_summaries)[old++];
    } else if (can_name_znode(segment)) {
      mark_stale(name, {&table, position}, current_at);
      if (is_first_reading) {
        set_unread(table.slots[position]);
      }
    }
  }
  for (; old < old_slots.size(); ++old) {
    settle(table, old_slots[old]);
  }
  std::erase_if(table.problems,
                [&](const auto& problem) { return !table.segments->find(problem.first); });
  pump();
}

void SegmentMirror::drop(const std::string& table) {
  if (const auto found = tables_.find(table); found != tables_.end()) {
    for (Slot& slot : found->second.slots) {
      settle(found->second, slot);
    }
    tables_.erase(found);
  }
}

std::shared_ptr<const SegmentMirror::Summaries> SegmentMirror::summaries(
    std::string_view table) const {
  const auto found = tables_.find(table);
  return found != tables_.end() ? found->second.summaries : nullptr;
}

std::string SegmentMirror::problem(std::string_view table) const {
  const auto found = tables_.find(table);
  return found == tables_.end() || found->second.problems.empty()
             ? ""
             : found->second.problems.begin()->second;
}

bool SegmentMirror::is_settled(std::string_view table) const {
  const auto found = tables_.find(table);
  return found == tables_.end() || found->second.unsettled == 0;
}

std::uint64_t SegmentMirror::absences(std::string_view table) const {
  const auto found = tables_.find(table);
  return found != tables_.end() ? found->second.absences : 0;
}

std::set<std::string> SegmentMirror::take_changes() {
  changes_since_ = never;
  return std::exchange(changes_, {});
}

Instant SegmentMirror::current_at() const {
  return std::min(changes_since_, stale_times_.empty() ? never : stale_times_.begin()->first);
}

void SegmentMirror::on_event(const ZkEvent& event) {
  if (event.kind == ZkEvent::Kind::expired) {
    in_flight_ = 0;
    for (auto& [name, table] : tables_) {
      for (std::size_t position = 0; position < table.slots.size(); ++position) {
        if (can_name_znode(table.segments->name(position))) {
          mark_stale(name, {&table, position}, last_reply());
          enqueue(name, {&table, position});
          set_unread(table.slots[position]);
        }
      }
    }
  } else if (const Place place = locate(event.path); place.table != nullptr) {
    // ZooKeeper sends a watch's event ahead of any reply that is newer than the change.
    mark_stale(table_of_segment_path(event.path), place, last_reply());
    place.table->slots[place.position].is_missing = false;
  }
  pump();
}

SegmentMirror::Place SegmentMirror::locate(std::string_view path) {
  if (!path.starts_with(root_) || znode_parent(znode_parent(path)) != root_) {
    return {};
  }
  const auto table = tables_.find(table_of_segment_path(path));
  const std::optional<std::size_t> position =
      table != tables_.end() ? table->second.segments->find(znode_name(path)) : std::nullopt;
  return position ? Place{&table->second, *position} : Place{};
}

void SegmentMirror::mark_stale(std::string_view name, Place place, Instant current_at) {
  Slot& slot = place.table->slots[place.position];
  if (slot.state == Slot::State::settled) {
    ++place.table->unsettled;
    ++stale_times_[slot.stale_since = current_at];
    enqueue(name, place);
  } else if (slot.state == Slot::State::reading) {
    slot.state = Slot::State::reading_too_early;
  }
}

void SegmentMirror::enqueue(std::string_view name, Place place) {
  Table& table = *place.table;
  if (std::exchange(table.slots[place.position].state, Slot::State::queued) ==
      Slot::State::queued) {
    return;
  }
  if (table.queued++ == 0) {
    queue_.emplace_back(name);
    table.cursor = place.position;
  }
  table.cursor = std::min(table.cursor, place.position);
}

void SegmentMirror::set_unread(Slot& slot) {
  unread_ += std::exchange(slot.is_unread, true) ? 0 : 1;
}

void SegmentMirror::settle(Table& table, Slot& slot) {
  const Slot::State state = std::exchange(slot.state, Slot::State::settled);
  if (state == Slot::State::settled) {
    return;
  }
  --table.unsettled;
  table.queued -= state == Slot::State::queued ? 1 : 0;
  unread_ -= std::exchange(slot.is_unread, false) ? 1 : 0;
  if (const auto time = stale_times_.find(slot.stale_since); --time->second == 0) {
    stale_times_.erase(time);
  }
}

void SegmentMirror::pump() {
  // A quarter of the session's room is left to the other records, which must not wait for these.
  const std::size_t room = session_.settings().in_flight_max;
  while (!queue_.empty() && session_.has_room() && in_flight_ < room - room / 4) {
    std::string name = std::move(queue_.front());
    queue_.pop_front();
    const auto found = tables_.find(name);
    if (found == tables_.end() || found->second.queued == 0) {
      continue;
    }
    Table& table = found->second;
    while (table.slots[table.cursor].state != Slot::State::queued) {
      ++table.cursor;
    }
    read(name, {&table, table.cursor});
    // Tables take turns, so that one new segment does not wait for the whole of another table.
    if (--table.queued > 0) {
      queue_.push_back(std::move(name));
    }
  }
}

void SegmentMirror::read(const std::string& name, Place place) {
  Slot& slot = place.table->slots[place.position];
  slot.state = Slot::State::reading;
  const ZkOp op = slot.is_missing ? ZkOp::exists : ZkOp::get;
  const std::string path = paths_.segment(name, place.table->segments->name(place.position));
  ++in_flight_;
  session_.send({.op = op, .path = path, .watch = true},
                [weak = std::weak_ptr(self_), path, op](const ZkReply& reply) {
                  if (const auto self = weak.lock()) {
                    --(*self)->in_flight_;
                    (*self)->on_reply(path, op, reply);
                    (*self)->pump();
                  }
                });
}

void SegmentMirror::on_reply(const std::string& path, ZkOp op, const ZkReply& reply) {
  const Place place = locate(path);
  if (place.table == nullptr) {
    return;
  }
  Slot& slot = place.table->slots[place.position];
  if (slot.state == Slot::State::settled || slot.state == Slot::State::queued) {
    return;  // The segment has been dropped and added again since this read was sent.
  }
  slot.is_missing = reply.code == ZkCode::no_node;
  const bool needs_other_op = op == ZkOp::get ? slot.is_missing : reply.ok();
  if (slot.state == Slot::State::reading_too_early || needs_other_op ||
      reply.code == ZkCode::connection_loss || reply.code == ZkCode::session_expired) {
    CUVEE_PROBE("catalog.segment_read_again");
    enqueue(table_of_segment_path(path), place);
    return;
  }
  store(path, place, reply);
  const bool was_whole = is_whole();
  settle(*place.table, slot);
  if (place.table->unsettled == 0 || was_whole != is_whole()) {
    changed_.notify();
  }
}

void SegmentMirror::store(const std::string& path, Place place, const ZkReply& reply) {
  Table& table = *place.table;
  Result<SegmentSummary> summary = SegmentSummary();
  std::string problem;
  if (reply.code == ZkCode::no_node) {
    ++table.absences;
  } else if (!reply.ok()) {
    problem = describe_refusal(path, reply.code);
    refused_.insert(path);
    if (!retry_.is_set()) {
      session_.runtime().set_alarm(retry_, session_.runtime().now() + zk_refused_retry_interval);
    }
  } else if (summary = reader_.read(reply.data); !summary) {
    problem = describe_corruption(path, summary.error());
  }

  const std::string segment(znode_name(path));
  bool has_changed = false;
  if (!problem.empty()) {
    has_changed = std::exchange(table.problems[segment], problem) != problem;
  } else {
    has_changed = table.problems.erase(segment) > 0;
    if (*summary != (*table.summaries)[place.position]) {
      if (table.summaries.use_count() > 1) {
        table.summaries = std::make_shared<Summaries>(*table.summaries);
      }
      (*table.summaries)[place.position] = *std::move(summary);
      has_changed = true;
    }
  }
  if (has_changed) {
    changes_since_ = current_at();
    if (changes_.emplace(table_of_segment_path(path)).second) {
      changed_.notify();
    }
  }
}

void SegmentMirror::retry_refused() {
  for (const std::string& path : std::exchange(refused_, {})) {
    if (const Place place = locate(path); place.table != nullptr) {
      mark_stale(table_of_segment_path(path), place, last_reply());
    }
  }
  pump();
}

}  // namespace cuvee
