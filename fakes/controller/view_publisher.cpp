#include "fakes/controller/view_publisher.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "broker/base/probe.h"
#include "broker/helix/instance.h"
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

ViewPublisher::ViewPublisher(ControllerContext& context)
    : context_(context), mirror_(context.session), delays_(context.runtime.random("view delays")) {}

Task<> ViewPublisher::run() {
  mirror_.watch(context_.paths.ideal_state(), 1);
  mirror_.watch(context_.paths.live_instance(), 1);
  while (co_await settle()) {
    bool succeeded = true;
    if (loaded_ != context_.session.id()) {
      succeeded = co_await load();
    } else if (changes_.empty()) {
      caught_up_ = true;
      if (co_await mirror_.changed().wait() == Wake::cancelled) {
        co_return;
      }
    } else {
      succeeded = co_await pause_before_writing() && co_await settle() && co_await calculate() &&
                  co_await write_views() && co_await advance_rebalances();
      due_.clear();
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

/// Waits until all that is watched has been read and absorbed. Returns false if the task is
/// cancelled.
Task<bool> ViewPublisher::settle() {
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

void ViewPublisher::absorb(const std::string& path) {
  const ZkNode* node = mirror_.find(path);
  const std::string_view parent = znode_parent(path);
  const std::string name(znode_name(path));
  const auto copy = [node] { return node != nullptr ? std::optional(*node) : std::nullopt; };
  if (parent == context_.paths.live_instance()) {
    absorb_live_instance(name, node);
  } else if (parent == context_.paths.ideal_state()) {
    changes_.ideal_states[name] = copy();
  } else if (const auto holder = folders_.find(znode_name(znode_parent(znode_parent(parent))));
             holder != folders_.end() && holder->second == parent) {
    changes_.current_states[holder->first][name] = copy();
  }
}

void ViewPublisher::absorb_live_instance(const std::string& id, const ZkNode* node) {
  const auto live = decode_as<LiveInstance>(node != nullptr ? node->data : "");
  const std::string folder = live ? context_.paths.current_state(id, live->session) : "";
  if (const auto old = folders_.find(id); old != folders_.end()) {
    if (old->second == folder) {
      return;
    }
    mirror_.unwatch(old->second);
    folders_.erase(old);
    changes_.current_states.erase(id);
    changes_.departed.insert(id);
  }
  if (is_znode_path(folder)) {
    folders_[id] = folder;
    mirror_.watch(folder, 1);
  }
}

Task<bool> ViewPublisher::load() {
  const std::int64_t session = context_.session.id();
  if (mirror_.find(context_.paths.ideal_state(broker_resource)) == nullptr) {
    for (auto& [path, data] : empty_cluster(context_.settings)) {
      const ZkReply reply =
          co_await context_.session.call({.op = ZkOp::create, .path = path, .data = data});
      if (!reply.ok() && reply.code != ZkCode::node_exists) {
        co_return false;
      }
    }
  }
  context_.cluster_exists = true;
  context_.cluster_made.notify();

  // A member that lags may show an older view, which could pass for the one that is due.
  if (const ZkReply synced = co_await context_.session.call({.op = ZkOp::sync, .path = "/"});
      !synced.ok()) {
    co_return false;
  }
  Transaction reader(context_);
  RestResult<StringMap> views = co_await reader.read_children(context_.paths.external_view());
  if (!views) {
    co_return false;
  }
  stored_ = *std::move(views);
  for (const auto& [resource, view] : stored_) {
    changes_.forced.insert(resource);
  }
  for (std::string& resource : mirror_.children(context_.paths.ideal_state())) {
    changes_.forced.insert(std::move(resource));
  }
  loaded_ = session;
  co_return true;
}

Task<bool> ViewPublisher::pause_before_writing() {
  Runtime& runtime = context_.runtime;
  if (caught_up_ || std::exchange(grace_given_, true)) {
    co_return co_await runtime.sleep(delays_.between(view_delay_min, view_delay_max));
  }
  const Instant deadline = runtime.now() + start_grace;
  const auto is_right = [this](const auto& due) {
    return due.first == broker_resource || is_stored(due.first, due.second);
  };
  while (runtime.now() < deadline) {
    if (!co_await calculate() || !co_await settle()) {
      co_return false;
    }
    if (std::ranges::all_of(due_, is_right)) {
      break;
    }
    if (changes_.empty() && co_await mirror_.changed().wait(deadline) == Wake::cancelled) {
      co_return false;
    }
  }
  co_return true;
}

/// Turns the changes into plans. Returns false if the task is cancelled.
Task<bool> ViewPublisher::calculate() {
  if (changes_.empty()) {
    co_return true;
  }
  const auto ids = std::views::keys(folders_);
  const std::size_t effort = calculator_->effort_of(changes_);
  auto work = [calculator = calculator_, changes = std::exchange(changes_, {}),
               live = ViewCalculator::Instances(ids.begin(), ids.end())](const StopFlag&) {
    return calculator->apply(changes, live);
  };
  auto plans = co_await context_.runtime.offload(effort, never, std::move(work));
  if (!plans) {
    co_return false;
  }
  for (auto& [resource, plan] : *plans) {
    due_.erase(resource);
    if (plan.advance || !is_stored(resource, plan)) {
      due_.emplace(resource, std::move(plan));
    }
  }
  co_return true;
}

bool ViewPublisher::is_stored(const std::string& resource, const ViewPlan& plan) const {
  const auto stored = stored_.find(resource);
  return stored == stored_.end() ? !plan.view : stored->second == plan.view;
}

Task<bool> ViewPublisher::write_views() {
  std::vector<ZkRequest> writes;
  for (const auto& [resource, plan] : due_) {
    if (is_stored(resource, plan)) {
      continue;
    }
    ZkRequest& write = writes.emplace_back(
        ZkRequest{.op = ZkOp::remove, .path = context_.paths.external_view(resource)});
    if (plan.view) {
      write.op = stored_.insert_or_assign(resource, *plan.view).second ? ZkOp::create : ZkOp::set;
      write.data = *plan.view;
    } else {
      stored_.erase(resource);
    }
    context_.runtime.mark({EventKind::controller_view, resource});
  }
  co_return std::ranges::all_of(co_await write_each(std::move(writes)), &ZkReply::ok);
}

Task<bool> ViewPublisher::advance_rebalances() {
  std::erase_if(due_, [](const auto& due) { return !due.second.advance; });
  std::vector<ZkRequest> writes;
  for (auto& [table, plan] : due_) {
    writes.push_back({.op = ZkOp::set,
                      .path = context_.paths.ideal_state(table),
                      .data = std::move(plan.advance->ideal_state),
                      .version = plan.advance->replaced_version});
  }
  const std::vector<ZkReply> replies = co_await write_each(std::move(writes));
  auto reply = replies.begin();
  for (const auto& [table, plan] : due_) {
    if ((reply++)->ok() && plan.advance->is_last) {
      context_.runtime.mark({EventKind::controller_rebalanced, table});
    }
  }
  // After a conflict the mirror brings the newer ideal state, and with it another try.
  co_return std::ranges::all_of(replies, is_from_server, &ZkReply::code);
}

/// Makes the writes without waiting for a connection, since they would be out of date by then.
Task<std::vector<ZkReply>> ViewPublisher::write_each(std::vector<ZkRequest> writes) {
  if (!context_.session.is_connected()) {
    co_return std::vector(writes.size(), ZkReply{.code = ZkCode::connection_loss});
  }
  // Each write goes in a multi, the only request that may be as large as a large table's states.
  for (ZkRequest& write : writes) {
    write = {.op = ZkOp::multi, .steps = {std::move(write)}};
  }
  co_return co_await context_.session.call_all(std::move(writes));
}

}  // namespace cuvee::fakes
