#include "broker/zookeeper/zookeeper_mirror.h"

#include <algorithm>
#include <memory_resource>
#include <unordered_set>

#include "broker/base/probe.h"

namespace cuvee {

ZkMirror::ZkMirror(ZkSession& session) : session_(session), retry_([this] { retry_refused(); }) {
  session_.add_observer(*this);
}

ZkMirror::~ZkMirror() { session_.remove_observer(*this); }

void ZkMirror::watch(const std::string& path, int depth) {
  if (entries_.contains(path)) {
    return;
  }
  Entry& entry = add(path, depth);
  entry.is_root = true;
  set_unread(entry, true);
  news_ = true;
  pump();
}

void ZkMirror::unwatch(const std::string& path) {
  erase(path);
  changed_.notify();
}

const ZkNode* ZkMirror::find(std::string_view path) const {
  const auto found = entries_.find(path);
  return found != entries_.end() && found->second.node ? &*found->second.node : nullptr;
}

std::optional<ZkNode> ZkMirror::take_node(std::string_view path) {
  const auto found = entries_.find(path);
  if (found == entries_.end() || !found->second.node) {
    return std::nullopt;
  }
  ZkNode& node = *found->second.node;
  return ZkNode{std::exchange(node.data, {}), node.stat, node.failure};
}

std::vector<std::string> ZkMirror::children(std::string_view path) const {
  std::vector<std::string> names;
  for (const std::string_view name : listed_children(path)) {
    if (find(znode_child(path, name)) != nullptr) {
      names.emplace_back(name);
    }
  }
  return names;
}

std::vector<std::string_view> ZkMirror::listed_children(std::string_view path) const {
  const std::string prefix = znode_child(path, "");
  std::vector<std::string_view> names;
  auto entry = entries_.upper_bound(prefix);
  while (entry != entries_.end() && entry->first.starts_with(prefix)) {
    const std::size_t slash = entry->first.find('/', prefix.size());
    if (slash == std::string::npos) {
      names.push_back(std::string_view(entry->first).substr(prefix.size()));
      ++entry;
    } else {
      // '0' follows '/', so this skips all that lies beneath that child.
      entry = entries_.lower_bound(entry->first.substr(0, slash) + '0');
    }
  }
  return names;
}

std::set<std::string> ZkMirror::take_changes() {
  changes_since_ = never;
  return std::exchange(changes_, {});
}

Instant ZkMirror::current_at() const {
  return std::min({session_.last_reply().value_or(Instant{}), changes_since_,
                   stale_times_.empty() ? never : *stale_times_.begin()});
}

Task<bool> ZkMirror::wait_for_changes() {
  while (!news_ || !is_settled() || session_.id() == 0) {
    if (co_await changed_.wait() == Wake::cancelled) {
      co_return false;
    }
  }
  news_ = false;
  co_return true;
}

bool ZkMirror::is_settled(std::string_view path) const {
  if (unsettled_.empty()) {
    return true;
  }
  const std::string prefix = znode_child(path, "");
  const auto beneath = unsettled_.lower_bound(prefix);
  if (beneath != unsettled_.end() && beneath->starts_with(prefix)) {
    return false;
  }
  for (; path.size() > 1; path = znode_parent(path)) {
    if (unsettled_.contains(path)) {
      return false;
    }
  }
  return !unsettled_.contains(path);
}

void ZkMirror::on_event(const ZkEvent& event) {
  if (event.kind == ZkEvent::Kind::expired) {
    news_ = true;
    for (auto& [path, entry] : entries_) {
      set_unread(entry, true);
      mark_stale(path, entry);
    }
  } else if (const auto found = entries_.find(event.path); found != entries_.end()) {
    mark_stale(found->first, found->second);
  }
  pump();
  changed_.notify();
}

ZkMirror::Entry& ZkMirror::add(const std::string& path, int depth) {
  Entry& entry = entries_[path];
  entry.depth = depth;
  mark_stale(path, entry);
  return entry;
}

void ZkMirror::set_unread(Entry& entry, bool unread) {
  if (std::exchange(entry.unread, unread) != unread) {
    unread_ = unread ? unread_ + 1 : unread_ - 1;
  }
}

void ZkMirror::erase_beneath(const std::string& path) {
  for (const std::string_view name : listed_children(path)) {
    erase(znode_child(path, name));
  }
}

void ZkMirror::erase(const std::string& path) {
  const auto found = entries_.find(path);
  if (found == entries_.end()) {
    return;
  }
  erase_beneath(path);
  store(path, found->second, std::nullopt);
  set_unread(found->second, false);
  set_stale_since(found->second, std::nullopt);
  unsettled_.erase(path);
  refused_.erase(path);
  entries_.erase(found);
}

void ZkMirror::set_stale_since(Entry& entry, std::optional<Instant> time) {
  if (const std::optional<Instant> old = std::exchange(entry.stale_since, time)) {
    stale_times_.erase(stale_times_.find(*old));
  }
  if (time) {
    stale_times_.insert(*time);
  }
}

void ZkMirror::mark_stale(const std::string& path, Entry& entry) {
  if (!entry.stale_since) {
    // ZooKeeper sends a watch's event ahead of any reply that is newer than the change.
    set_stale_since(entry, session_.last_reply().value_or(Instant{}));
  }
  entry.ticket = 0;
  if (!std::exchange(entry.queued, true)) {
    queue_.push_back(path);
    unsettled_.insert(path);
  }
}

void ZkMirror::pump() {
  for (; !queue_.empty() && session_.has_room(); queue_.pop_front()) {
    const auto found = entries_.find(queue_.front());
    if (found != entries_.end() && std::exchange(found->second.queued, false)) {
      Entry& entry = found->second;
      read(found->first, entry, entry.depth > 0 ? ZkOp::children : ZkOp::get);
    }
  }
}

void ZkMirror::read(const std::string& path, Entry& entry, ZkOp op) {
  entry.ticket = ++last_ticket_;
  auto handler = [weak = std::weak_ptr(self_), path, op, ticket = entry.ticket](ZkReply reply) {
    const auto self = weak.lock();
    if (!self) {
      return;
    }
    ZkMirror& mirror = **self;
    const auto found = mirror.entries_.find(path);
    if (found != mirror.entries_.end() && found->second.ticket == ticket) {
      mirror.on_reply(path, found->second, op, std::move(reply));
      mirror.pump();
      mirror.changed_.notify();
    }
  };
  session_.send({.op = op, .path = path, .watch = true}, std::move(handler));
}

void ZkMirror::on_reply(const std::string& path, Entry& entry, ZkOp op, ZkReply reply) {
  if (reply.code == ZkCode::connection_loss || reply.code == ZkCode::session_expired ||
      (reply.ok() && op == ZkOp::exists)) {
    CUVEE_PROBE("mirror.read_again");
    mark_stale(path, entry);
    return;
  }
  if (reply.code == ZkCode::no_node && !entry.is_root) {
    erase(path);  // The watch on its parent tells if it comes back.
    return;
  }
  if (reply.code == ZkCode::no_node) {
    erase_beneath(path);
    store(path, entry, std::nullopt);
    if (op != ZkOp::exists) {
      if (session_.has_room()) {
        read(path, entry, ZkOp::exists);
      } else {
        mark_stale(path, entry);
      }
      return;
    }
  } else if (!reply.ok()) {
    store(path, entry, ZkNode{.failure = reply.code});
    refused_.insert(path);
    if (!retry_.is_set()) {
      session_.runtime().set_alarm(retry_, session_.runtime().now() + zk_refused_retry_interval);
    }
  } else {
    store(path, entry, ZkNode{.data = std::move(reply.data), .stat = reply.stat});
    if (op == ZkOp::children) {
      adopt_children(path, entry, std::move(reply.children));
    }
  }
  set_unread(entry, false);
  set_stale_since(entry, std::nullopt);
  unsettled_.erase(path);
}

void ZkMirror::store(const std::string& path, Entry& entry, std::optional<ZkNode> node) {
  const std::size_t hash = node ? std::hash<std::string>()(node->data) : 0;
  if (entry.node && node && entry.node->failure == node->failure &&
      entry.node->stat.mzxid == node->stat.mzxid && entry.data_hash == hash) {
    entry.node->stat = node->stat;
  } else if (entry.node || node) {
    changes_since_ = current_at();
    changes_.insert(path);
    news_ = true;
    entry.node = std::move(node);
    entry.data_hash = hash;
  }
}

void ZkMirror::adopt_children(const std::string& path, const Entry& parent,
                              std::vector<std::string> names) {
  // A table may have 200,000 segments, of which one is new: only what is new is sorted.
  std::pmr::monotonic_buffer_resource arena;
  std::pmr::unordered_set<std::string_view> unknown(names.begin(), names.end(), names.size(),
                                                    &arena);
  for (const std::string_view name : listed_children(path)) {
    if (unknown.erase(name) == 0) {
      erase(znode_child(path, name));
    }
  }
  for (const std::string_view name : std::set(unknown.begin(), unknown.end())) {
    Entry& child = add(znode_child(path, name), parent.depth - 1);
    set_unread(child, parent.unread);
    set_stale_since(child, parent.stale_since);
  }
}

void ZkMirror::retry_refused() {
  for (const std::string& path : std::exchange(refused_, {})) {
    mark_stale(path, entries_.at(path));
  }
  pump();
}

}  // namespace cuvee
