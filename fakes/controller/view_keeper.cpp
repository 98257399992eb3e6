#include "fakes/controller/view_keeper.h"

#include <algorithm>
#include <utility>

#include "broker/protocol/instance.h"
#include "broker/runtime/probe.h"
#include "fakes/controller/assignment.h"
#include "fakes/controller/records.h"

namespace cuvee::fakes {
namespace {

constexpr Duration view_delay_min = 5ms;
constexpr Duration view_delay_max = 100ms;
constexpr Duration view_retry_delay = 500ms;
/// Servers that start beside the controller get this long to register, before stored views that
/// name them are corrected.
constexpr Duration start_grace = 1s;

}  // namespace

ViewKeeper::ViewKeeper(ControllerContext& context)
    : context_(context), mirror_(context.session), delays_(context.runtime.random("view delays")) {}

Task<> ViewKeeper::run() {
  mirror_.watch(context_.paths.ideal_state(), 1);
  mirror_.watch(context_.paths.live_instance(), 1);
  while (co_await settle()) {
    bool succeeded = true;
    if (loaded_ != context_.session.id()) {
      succeeded = co_await load();
    } else if (stale_.empty()) {
      caught_up_ = true;
      if (co_await mirror_.changed().wait() == Wake::cancelled) {
        co_return;
      }
    } else {
      succeeded = co_await pause_before_writing() && co_await settle();
      for (const std::string& resource : std::exchange(stale_, {})) {
        succeeded = succeeded && co_await publish(resource) && co_await advance(resource);
      }
    }
    if (!succeeded) {
      // A write that failed may have been made, so the views are read again.
      CUVEE_PROBE("controller.view_write_failed");
      loaded_ = 0;
      if (!co_await context_.runtime.sleep(view_retry_delay)) {
        co_return;
      }
    }
  }
}

/// Waits until all that is watched has been read and absorbed. False if cancelled.
Task<bool> ViewKeeper::settle() {
  while (true) {
    if (mirror_.is_settled() && context_.session.is_connected()) {
      const std::set<std::string> changes = mirror_.take_changes();
      if (changes.empty()) {
        co_return true;
      }
      std::ranges::for_each(changes, [this](const std::string& path) { absorb(path); });
    } else if (co_await mirror_.changed().wait() == Wake::cancelled) {
      co_return false;
    }
  }
}

void ViewKeeper::absorb(const std::string& path) {
  const ZkNode* node = mirror_.find(path);
  const std::string_view bytes = node != nullptr ? std::string_view(node->data) : "";
  const std::string_view parent = znode_parent(path);
  const std::string name(znode_name(path));
  if (parent == context_.paths.live_instance()) {
    absorb_live_instance(name, node);
  } else if (parent == context_.paths.ideal_state()) {
    ideals_.erase(name);
    if (auto ideal = decode_as<ResourceState>(bytes)) {
      ideals_.emplace(name, Ideal{*std::move(ideal), node->stat.version});
    }
    stale_.insert(name);
  } else {
    for (auto& [id, holder] : holders_) {
      if (holder.folder == parent) {
        auto state = decode_as<CurrentState>(bytes);
        holder.states[name] = state ? *std::move(state) : CurrentState{};
        if (node == nullptr) {
          holder.states.erase(name);
        }
        stale_.insert(name);
      }
    }
  }
}

void ViewKeeper::absorb_live_instance(const std::string& id, const ZkNode* node) {
  const auto live = decode_as<LiveInstance>(node != nullptr ? node->data : "");
  const std::string folder = live ? context_.paths.current_state(id, live->session) : "";
  if (const auto old = holders_.find(id); old != holders_.end()) {
    if (old->second.folder == folder) {
      return;
    }
    mirror_.unwatch(old->second.folder);
    holders_.erase(old);
    for (const auto& [resource, ideal] : ideals_) {
      stale_.insert(resource);
    }
  }
  if (is_znode_path(folder)) {
    holders_[id].folder = folder;
    mirror_.watch(folder, 1);
  }
}

/// It does not wait for a connection: by then what it writes would be out of date.
Task<ZkCode> ViewKeeper::call(ZkRequest request) {
  if (!context_.session.is_connected()) {
    co_return ZkCode::connection_loss;
  }
  co_return (co_await context_.session.call(std::move(request))).code;
}

Task<bool> ViewKeeper::load() {
  const std::int64_t session = context_.session.id();
  if (mirror_.find(context_.paths.ideal_state(broker_resource)) == nullptr) {
    for (auto& [path, data] : empty_cluster(context_.settings)) {
      const ZkCode code = co_await call({.op = ZkOp::create, .path = path, .data = data});
      if (code != ZkCode::ok && code != ZkCode::node_exists) {
        co_return false;
      }
    }
  }
  context_.cluster_exists = true;
  context_.cluster_made.notify();

  Transaction reader(context_);
  const auto resources = co_await reader.children(context_.paths.external_view());
  auto views = co_await reader.find_all<ResourceState>(context_.paths.external_view());
  if (!resources || !views) {
    co_return false;
  }
  stored_.clear();
  for (const std::string& resource : *resources) {
    stored_[resource];
    stale_.insert(resource);
  }
  for (ResourceState& view : *views) {
    if (const auto stored = stored_.find(view.resource); stored != stored_.end()) {
      stored->second = std::move(view);
    }
  }
  for (const auto& [resource, ideal] : ideals_) {
    stale_.insert(resource);
  }
  loaded_ = session;
  co_return true;
}

Task<bool> ViewKeeper::pause_before_writing() {
  Runtime& runtime = context_.runtime;
  if (caught_up_ || std::exchange(grace_given_, true)) {
    co_return co_await runtime.sleep(delays_.between(view_delay_min, view_delay_max));
  }
  const Instant deadline = runtime.now() + start_grace;
  const auto is_right = [this](const std::string& resource) {
    return resource == broker_resource || is_stored(resource, view_of(resource));
  };
  while (!std::ranges::all_of(stale_, is_right)) {
    const Wake wake = co_await mirror_.changed().wait(deadline);
    if (wake != Wake::notified) {
      co_return wake == Wake::timed_out;
    }
    if (!co_await settle()) {
      co_return false;
    }
  }
  co_return true;
}

std::optional<ResourceState> ViewKeeper::view_of(const std::string& resource) const {
  const auto ideal = ideals_.find(resource);
  if (ideal == ideals_.end()) {
    return std::nullopt;
  }
  ResourceState view = empty_view_of(ideal->second.state);
  for (const auto& [id, holder] : holders_) {
    if (const auto held = holder.states.find(resource); held != holder.states.end()) {
      for (const auto& [partition, state] : held->second.partitions) {
        view.partitions[partition].emplace(id, state);
      }
    }
  }
  return view;
}

bool ViewKeeper::is_stored(const std::string& resource,
                           const std::optional<ResourceState>& view) const {
  const auto stored = stored_.find(resource);
  if (!view) {
    // An ideal state that is broken is not one that is gone: its view is left alone.
    return stored == stored_.end() || mirror_.find(context_.paths.ideal_state(resource)) != nullptr;
  }
  return stored != stored_.end() && stored->second == *view;
}

Task<bool> ViewKeeper::publish(std::string resource) {
  std::optional<ResourceState> view = view_of(resource);
  if (is_stored(resource, view)) {
    co_return true;
  }
  ZkRequest write{.op = ZkOp::remove, .path = context_.paths.external_view(resource)};
  if (view) {
    write.op = stored_.contains(resource) ? ZkOp::set : ZkOp::create;
    write.data = encode_record(view->to_record());
    stored_[resource] = std::move(*view);
  } else {
    stored_.erase(resource);
  }
  context_.runtime.mark("controller.view", resource);
  co_return co_await call(std::move(write)) == ZkCode::ok;
}

Task<bool> ViewKeeper::advance(std::string table) {
  const auto found = ideals_.find(table);
  if (found == ideals_.end() || !is_rebalancing(found->second.state)) {
    co_return true;
  }
  Ideal ideal = found->second;
  const auto is_live = [this](std::string_view id) { return holders_.contains(id); };
  if (!advance_rebalance(ideal.state, stored_[table], is_live)) {
    co_return true;
  }
  const ZkCode code = co_await call({.op = ZkOp::set,
                                     .path = context_.paths.ideal_state(table),
                                     .data = encode_record(ideal.state.to_record()),
                                     .version = ideal.version});
  if (code == ZkCode::ok && !is_rebalancing(ideal.state)) {
    context_.runtime.mark("controller.rebalanced", table);
  }
  // After a conflict the mirror brings the newer ideal state, and with it another try.
  co_return is_from_server(code);
}

}  // namespace cuvee::fakes
